"""Each extra, installed alone, is sufficient to construct its adapter or feature."""

import shutil

import pytest

from tests.install.kit import PROJECT, ROOT, UV, build_environment, install_python, run

# Maps each extra that pip installs only on Python 3.13 to the test that runs its example agent.
EXAMPLE_TESTS = {
    "crewai": "crewai/test_examples.py::test_agent_answers_with_its_tool",
    "nooa": "frameworks/test_examples.py::test_example_answers_with_its_tool[nooa]",
    "parlant": "parlant/test_example.py",
}
SCRIPTS = {
    "local": "from band.local import LocalPlatform; LocalPlatform()",
    "testing": "from band.testing import Lab; import band.testing.model; Lab()",
    "rich": "import band; band.configure_logging(style='rich')",
    "mcp": "import band.engines.mcp.server",
    "coding": "import band.engines.backend.adapter",
    "anthropic": "a.AnthropicAdapter()",
    "openai": "a.OpenAIAdapter()",
    "gemini": "a.GeminiAdapter()",
    "claude-sdk": "a.ClaudeSDKAdapter()",
    "codex": "a.CodexAdapter()",
    "opencode": "a.OpencodeAdapter()",
    "copilot-sdk": "a.CopilotSDKAdapter()",
    "acp": (
        "a.ACPClientAdapter(a.ACPClientAdapterConfig(command=['agent'])); a.CursorACPAdapter();"
        "a.CopilotACPAdapter(); a.OmpACPAdapter(); a.ACPServer(a.BandACPServerAdapter())"
    ),
    "langgraph": (
        "from langchain_core.language_models import FakeListChatModel as Model;"
        "a.LangGraphAdapter(llm=Model(responses=[]))"
    ),
    "pydantic-ai": "a.PydanticAIAdapter(a.PydanticAIAdapterConfig(model='test'))",
    "crewai": "a.CrewAIAdapter(); a.CrewAIFlowAdapter(flow_factory=object)",
    "google-adk": "a.GoogleADKAdapter()",
    "agno": "from agno.agent import Agent; a.AgnoAdapter(agent=Agent(telemetry=False))",
    "strands": "a.StrandsAdapter(a.StrandsAdapterConfig(model='any'))",
    "nooa": "a.NooaAdapter(agent=type('Agent', (a.NooaRoomAgent,), {}))",
    "letta": "a.LettaAdapter(a.LettaAdapterConfig(base_url='http://127.0.0.1:1', model='any'))",
    "parlant": "a.ParlantAdapter()",
    "a2a": "a.A2AAdapter(a.A2AAdapterConfig(remote_url='http://127.0.0.1:1'))",
    "a2a-gateway": "a.A2AGatewayAdapter()",
    "slack": (
        "app = {'slug': 'app', 'bot_token': 'xoxb-none', 'signing_secret': 'none'};"
        "inner = type('Inner', (band.SimpleAdapter,), {'on_message': print})();"
        "a.SlackAdapter(a.SlackAdapterConfig(apps=[app]), inner=inner)"
    ),
}
NO_TELEMETRY = {
    "OTEL_SDK_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "DO_NOT_TRACK": "1",
}


def test_every_extra_has_a_script():
    assert SCRIPTS.keys() == PROJECT["optional-dependencies"].keys()


@pytest.mark.release
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("extra", SCRIPTS)
def test_extra_works_in_isolation(extra, wheel, tmp_path):
    bin_directory = install_python(tmp_path, f"{wheel}[{extra}]")
    check_script = f"import band, band.adapters as a; {SCRIPTS[extra]}; print('built')"
    env = build_environment(HOME=str(tmp_path), **NO_TELEMETRY)

    assert "built" in run(bin_directory / "python", "-c", check_script, cwd=tmp_path, env=env)
    # Delete each virtualenv, because together they would use gigabytes of disk space.
    shutil.rmtree(bin_directory.parent)


@pytest.mark.release
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("installer", "version"), [("pip", "3.13"), ("uv", "3.15")])
@pytest.mark.parametrize("extra", EXAMPLE_TESTS)
def test_extra_with_a_python_bound_responds_to_a_mention(
    extra, installer, version, wheel, tmp_path
):
    run(UV, "venv", "--quiet", "--seed", "--python", version, cwd=tmp_path)
    bin_directory = tmp_path / ".venv/bin"
    pip_command = [bin_directory / "pip"] if installer == "pip" else [UV, "pip"]
    # Use the tiktoken encoding files in LiteLLM's wheel, so that Parlant does not download them.
    test_requirements = ["pytest-timeout", *(["litellm"] if extra == "parlant" else [])]
    run(
        *pip_command,
        "install",
        "--quiet",
        f"{wheel}[testing,{extra}]",
        *test_requirements,
        cwd=tmp_path,
    )

    test_id = f"tests/integrations/{EXAMPLE_TESTS[extra]}"
    assert "1 passed" in run(
        bin_directory / "pytest", "-q", "-p", "no:cacheprovider", test_id, cwd=ROOT
    )
    shutil.rmtree(bin_directory.parent)
