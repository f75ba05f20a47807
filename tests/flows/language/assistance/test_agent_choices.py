import pytest

from tests.flows.language.assistance.asking import labels_at


@pytest.mark.parametrize(
    ("spec", "offered"),
    [
        ("model: ‸", ["local/large", "local/small", "openai/"]),
        ("mcp_servers: [‸]", ["tracker"]),
        ("approve_tools: [‸]", ["files", "read_file", "write_file", "list_files", "set_output"]),
        ("tools: shell\n  mcp_servers: [tracker]\n  approve_tools: [‸]", ["shell", "set_output", "tracker"]),
    ],
)
def test_an_agent_is_offered_what_it_can_name(spec, offered):
    assert labels_at(f"kind: Agent\nspec:\n  {spec}\n") == offered
