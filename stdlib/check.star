"""What `mcpe2e check` runs. Only that command defines command_line; scripts import conformance.star."""

load("@std/conformance.star", "suite")

suite(
    command_line.server,
    revision = command_line.revision,
    known = command_line.known,
    call = command_line.call,
    contract = command_line.contract,
)
