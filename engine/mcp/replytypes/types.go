package replytypes

// The revisions that changed a result's type. They compare as text.
const (
	march2025    = "2025-03-26"
	june2025     = "2025-06-18"
	november2025 = "2025-11-25"
	modern       = "2026-07-28"
)

// shape is the type of a JSON value.
type shape struct {
	// json is "string", "boolean", "number", "integer", "object" or "array".
	json string
	// members are those of an object. It may have others, which have the shape each, if that is set.
	members []member
	// each is also the shape of an array's items.
	each *shape
	// variants, for an object whose "type" says what it is, lists the shape for each type.
	variants []member
	// valid narrows the values, and wanted then describes them.
	valid  func(raw string) bool
	wanted string
}

// member is a named part of an object, from revision since up to, but not in, revision until. Either may be empty.
type member struct {
	name         string
	shape        *shape
	required     bool
	since, until string
}

func required(name string, s *shape) member { return member{name: name, shape: s, required: true} }
func optional(name string, s *shape) member { return member{name: name, shape: s} }

func (m member) from(revision string) member {
	m.since = revision
	return m
}

func (m member) beforeModern() member {
	m.until = modern
	return m
}

func object(members ...member) *shape { return &shape{json: "object", members: members} }
func listOf(item *shape) *shape       { return &shape{json: "array", each: item} }
func mapOf(value *shape) *shape       { return &shape{json: "object", each: value} }

var (
	text      = &shape{json: "string"}
	boolean   = &shape{json: "boolean"}
	integer   = &shape{json: "integer"}
	anyObject = object()
	// subschema is an object. JSON Schema also allows true and false there, and the specification's types do not.
	subschema = object()
	encoded   = &shape{json: "string", valid: isBase64, wanted: "base64"}
	role      = oneOf("user", "assistant")

	meta        = optional("_meta", anyObject).from(june2025)
	title       = optional("title", text).from(june2025)
	description = optional("description", text)
	mimeType    = optional("mimeType", text)
	listChanged = optional("listChanged", boolean)
	icons       = optional("icons", listOf(object(
		required("src", text), mimeType, optional("sizes", listOf(text)), optional("theme", oneOf("light", "dark")),
	))).from(november2025)
	annotations = optional("annotations", object(
		optional("audience", listOf(role)),
		optional("priority", &shape{json: "number", valid: isFraction, wanted: "a number from 0 to 1"}),
		optional("lastModified", &shape{json: "string", valid: isTimestamp, wanted: "a time such as 2026-03-02T09:15:00Z"}).from(june2025),
	))

	implementation = object(
		required("name", text), required("version", text), title,
		description.from(november2025), optional("websiteUrl", text).from(november2025), icons,
	)
	capabilities = required("capabilities", object(
		optional("tools", object(listChanged)), optional("prompts", object(listChanged)),
		optional("resources", object(listChanged, optional("subscribe", boolean))),
		optional("logging", anyObject), optional("completions", anyObject).from(march2025),
		optional("experimental", mapOf(anyObject)), optional("extensions", mapOf(anyObject)).from(modern),
		optional("tasks", object(
			optional("list", anyObject), optional("cancel", anyObject),
			optional("requests", object(optional("tools", object(optional("call", anyObject))))),
		)).from(november2025).beforeModern(),
	))

	toolSchema = object(
		required("type", oneOf("object")), optional("$schema", text).from(november2025),
		optional("properties", mapOf(subschema)).beforeModern(), optional("required", listOf(text)).beforeModern(),
	)
	tool = object(
		required("name", text), title, description, icons, meta,
		required("inputSchema", toolSchema),
		optional("outputSchema", toolSchema).from(june2025).beforeModern(), optional("outputSchema", anyObject).from(modern),
		optional("annotations", object(
			optional("title", text), optional("readOnlyHint", boolean), optional("destructiveHint", boolean),
			optional("idempotentHint", boolean), optional("openWorldHint", boolean),
		)).from(march2025),
		optional("execution", object(optional("taskSupport", oneOf("forbidden", "optional", "required")))).from(november2025).beforeModern(),
	)
	prompt = object(
		required("name", text), title, description, icons, meta,
		optional("arguments", listOf(object(required("name", text), title, description, optional("required", boolean)))),
	)
	resource = object(required("uri", text), required("name", text), title, description, mimeType, optional("size", integer), annotations, icons, meta)
	template = object(required("uriTemplate", text), required("name", text), title, description, mimeType, annotations, icons, meta)
	contents = object(required("uri", text), mimeType, optional("text", text), optional("blob", encoded), meta)
	media    = object(required("data", encoded), required("mimeType", text), annotations, meta)
	block    = &shape{json: "object", variants: []member{
		optional("text", object(required("text", text), annotations, meta)),
		optional("image", media), optional("audio", media).from(march2025),
		optional("resource_link", resource).from(june2025),
		optional("resource", object(required("resource", contents), annotations, meta)),
	}}
)

// resultOf adds the members of every result.
func resultOf(members ...member) *shape {
	return object(append(members,
		required("resultType", text).from(modern),
		optional("_meta", anyObject).beforeModern(),
		optional("_meta", object(optional("io.modelcontextprotocol/serverInfo", implementation))).from(modern),
	)...)
}

// cacheableOf is resultOf for a result that clients may keep.
func cacheableOf(members ...member) *shape {
	return resultOf(append(members, required("ttlMs", integer).from(modern), required("cacheScope", oneOf("public", "private")).from(modern))...)
}

func pageOf(name string, item *shape) *shape {
	return cacheableOf(required(name, listOf(item)), optional("nextCursor", text))
}

// results holds the shape of each method's result, and a short name for that result.
var results = map[string]struct {
	name string
	*shape
}{
	"initialize":               {"handshake", resultOf(required("protocolVersion", text), capabilities, required("serverInfo", implementation), optional("instructions", text))},
	"server/discover":          {"discovery", cacheableOf(required("supportedVersions", listOf(text)), capabilities, optional("instructions", text))},
	"tools/list":               {"tools", pageOf("tools", tool)},
	"prompts/list":             {"prompts", pageOf("prompts", prompt)},
	"resources/list":           {"resources", pageOf("resources", resource)},
	"resources/templates/list": {"templates", pageOf("resourceTemplates", template)},
	"tools/call": {"call", resultOf(
		required("content", listOf(block)), optional("isError", boolean), optional("structuredContent", anyObject).from(june2025).beforeModern(),
	)},
	"prompts/get":    {"prompt", resultOf(description, required("messages", listOf(object(required("role", role), required("content", block)))))},
	"resources/read": {"read", cacheableOf(required("contents", listOf(contents)))},
	"completion/complete": {"completion", resultOf(
		required("completion", object(required("values", listOf(text)), optional("total", integer), optional("hasMore", boolean))),
	)},
}
