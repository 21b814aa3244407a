"""Each example that needs more than Go passes, and fails after the edit that its README suggests."""

EXAMPLES = [
    {"name": "oauth", "file": "gateway.js", "old": '["add_to_cart", ', "new": "[", "fails": ["test_a_visitor_can_only_look"]},
    {
        "name": "sandbox",
        "file": "sandbox_test.star",
        "old": ", sandbox = True",
        "new": "",
        "fails": ["test_there_is_no_network", "test_your_files_are_hidden"],
    },
    {"name": "harness", "file": "model.js", "old": "quantity: 2", "new": "quantity: 3", "fails": ["test_fills_a_cart"]},
]

def run_example(folder):
    """Returns the exit code, and the tests that did not pass."""
    run = exec(["mcpe2e", "script", "run", "--require", "--strict", "--no-save", "--quiet", "--json", "-"], cwd = folder, check = False)
    return run.code, [test for test in json.decode(run.stdout)["tests"] if test["status"] != "passed"]

def passes_until_broken(row):
    folder = tmpdir() + "/example"
    exec(["cp", "-R", "../../examples/" + row["name"], folder])
    assert.eq(run_example(folder), (0, []))

    path = folder + "/" + row["file"]
    write_file(path, read_file(path).replace(row["old"], row["new"]))
    code, tests = run_example(folder)
    assert.eq((code, sorted([test["name"] for test in tests])), (1, row["fails"]))

test(passes_until_broken, cases = EXAMPLES, key = "name", timeout = "5m")
