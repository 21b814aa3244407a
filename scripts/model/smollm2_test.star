# A real model behind a real OpenAI-compatible server. The model is far too small to be a good agent,
# so it is asked only what its template shows it: these tests are of mcpe2e's side of the exchange.

port = free_port()
url = "http://127.0.0.1:%d" % port
spawn([
    "../../.cache/model/llama/bin/llama-server", "--model", "../../.cache/model/smollm2.gguf",
    "--jinja", "--chat-template-file", "tools.jinja", "--port", port, "--ctx-size", 4096, "--parallel", 1, "--threads", 1,
], ready = url + "/health")

def smollm2(api, max_output_tokens = 200):
    base_url = url if api == "messages" else url + "/v1"
    return agent.model("smollm2", base_url = base_url, api = api, label = api, temperature = 0, max_output_tokens = max_output_tokens)

defaults(server = mcp.demo(), model = [smollm2(api) for api in ["chat", "responses", "messages"]], timeout = "5m")

def test_calls_a_tool_and_reads_its_result():
    run = agent.ask("Search for: blue kettle", tools = ["search"], max_steps = 3)
    assert.called(run, "search", times = 1)
    assert.contains(run.text, "34.5")
    assert.gt(run.usage.input_tokens, 0)
    assert.gt(run.usage.output_tokens, 0)

def a_reply_that_is_cut_off_is_an_error():
    assert.fails(lambda: agent.ask("Tell a long story.", tools = []), kind = "model", match = "cut off")

test(a_reply_that_is_cut_off_is_an_error, model = [smollm2(api, 3) for api in ["chat", "responses", "messages"]])

def test_a_weak_judge_does_not_pass_a_wrong_answer():
    wrong = lambda: judge("Bananas are yellow.", "The answer gives the price of a kettle.")
    print(assert.fails(wrong, kind = ["judge", "model"], match = "judge scored|cannot be used|cut off"))
