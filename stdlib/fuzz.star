"""What `mcpe2e fuzz` runs. Only that command defines command_line; scripts call fuzz()."""

def _register(report, known):
    """Makes a test of each finding, of each tool, and of each known finding that did not show."""
    for name in set([found.name for found in report.findings]):
        _register_finding(report, name)
    for name in set(known):
        if not [found for found in report.findings if name in [found.name, found.kind]]:
            test(lambda: skip("it is listed as known, but this run did not find it"), name = name)
    for tool in report.tools:
        _register_tool(tool)

def _register_finding(report, name):
    known = [found for found in report.findings if found.name == name and found.known]
    test(lambda: skip("known failure: " + known[0].message) if known else report.judge(name), name = name)

def _register_tool(tool):
    def reached():
        if tool.unreached:
            skip(tool.unreached)
        assert.gt(tool.successes, 0)

    test(reached, name = "reached@" + tool.name)

_report = fuzz(command_line.server, check = False, **command_line.options)
print("\n".join(_report.summary))
_register(_report, command_line.options["known"])
