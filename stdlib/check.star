"""What `mcpe2e check` runs. Only that command defines command_line; scripts import conformance.star."""

load("@std/conformance.star", "suite")

# A check may start a slow server several times, and each of its requests has a timeout of its own.
defaults(timeout = "10m")

suite(
    command_line.server,
    revision = command_line.revision,
    known = command_line.known,
    call = command_line.call,
    contract = command_line.contract,
)
