"""Makes up values for JSON Schemas, with the fuzzer's generator. They are guesses, which the caller must validate."""

def new_random(seed):
    """Returns a function of n that returns whole numbers from 0 to n - 1, following the seed."""
    state = [seed]

    def below(n):
        state[0] = (state[0] * 6364136223846793005 + 1442695040888963407) % (1 << 64)
        return (state[0] >> 33) % n

    return below

def resolve(root, schema, depth = 0):
    """Returns a schema as one dict. depth has no effect."""
    return fuzz.resolve(root, schema)

def sample(root, schema, random, depth = 0):
    """Returns an ordinary value: one that the schema suggests, else a small one. An object has its required members."""
    return fuzz.sample(root, schema, random, depth)

def variants(root, schema, random):
    """Lists (name, kind, value) for the values at and just past the edges of a schema."""
    return fuzz.variants(root, schema, random)
