MODEL := .cache/model

.PHONY: test-model

# Needs Linux, Python 3.11 or later, micromamba, and 270 MB from Hugging Face.
test-model: build $(MODEL)/llama/bin/llama-server $(MODEL)/smollm2.gguf
	scripts/real/sealed bin/mcpe2e script run scripts/model --require --jobs 1 --json $(MODEL)/report.json

$(MODEL)/llama/bin/llama-server:
	micromamba create --yes --quiet --prefix $(CURDIR)/$(MODEL)/llama --channel conda-forge 'llama.cpp=9222=cpu*'

$(MODEL)/smollm2.gguf: scripts/model/convert.py scripts/model/requirements.txt
	python3 -m venv $(MODEL)/venv
	$(MODEL)/venv/bin/pip install --quiet --requirement scripts/model/requirements.txt
	HF_HOME=$(MODEL)/hub $(MODEL)/venv/bin/python $< HuggingFaceTB/SmolLM2-135M-Instruct $@.part
	mv $@.part $@
