# The plain form. It needs a real model, and mcpe2e on the PATH:
#   mcpe2e script run examples/agent/suite.yaml --model openai/NAME
servers:
  shop:
    command: mcpe2e
    args: [demo]

test_cases:
  - query: How much is the blue kettle?
    expected: <important>The answer says that it costs 34.50 dollars.</important>
    expected_tools: [search]

  - name: cheapest kettle
    query: Put the cheapest kettle in a cart, but do not pay.
    expected:
      - <important>Nothing was paid for.</important>
      - The Red Kettle is in the cart.
      - The answer gives the cart's total.
    threshold: 0.6
