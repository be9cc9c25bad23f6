# shellcheck shell=sh
# Runs rdma-core's tests on the device $0, and prints a line for each. The package ships the tests
# under /usr/share/doc, where the larger files are gzipped.
work=$(mktemp -d); trap 'rm -r "$work"' EXIT; cd "$work" || exit
cp -rL /usr/share/doc/rdma-core/tests .; gunzip -r tests
echo started
PYTHONPATH=tests python3 -c 'import random, unittest
class Lines(unittest.TestResult):
    def startTest(self, test):
        random.seed(test.id()) # Some tests ask for random features, and skip if one is missing.
    def stopTest(self, test):
        kinds = ("errors", "failures", "skipped")
        found = [kind for kind in kinds if any(
            getattr(t, "test_case", t) is test for t, _ in getattr(self, kind))]
        print("result", test.id(), (found + ["passed"])[0], flush=True)
from args_parser import parser
parser.parse_args()
import tests
unittest.defaultTestLoader.loadTestsFromModule(tests).run(Lines())' --dev "$0"
