# run_page.sh RASTRUM PAGE PYTHON: runs a page's sh and python blocks in order, in one folder.
source "$(dirname "$0")/checks.sh"
page=$2 python=$3

test_the_page() {
    ln -s "$project/examples" examples
    awk '/^```sh$/ { inside = "sh"; next }
         /^```python$/ { inside = "python"; print "\"$python\" - <<\\END_OF_BLOCK"; next }
         /^```/ { if (inside == "python") print "END_OF_BLOCK"; inside = "" }
         inside' "$page" >../page.sh
    test -s ../page.sh
    python=$python bash -eux -o pipefail ../page.sh
}

run_tests
