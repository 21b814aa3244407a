test(lambda row: assert.true(row), name = "holds", cases = [{"key": str(n)} for n in range(4)])
