// The OpenAPI schema as a page, with a command to try for each route.
import { byId, element, json } from "./page.js";

const schema = await json("openapi.json");

// A schema as an outline of the JSON that it stands for.
function shape(part, indent = "") {
  if (part.$ref) return shape(schema.components.schemas[part.$ref.split("/").pop()], indent);
  if (part.anyOf) return part.anyOf.map((option) => shape(option, indent)).join(" or ");
  if (part.items) return `[${shape(part.items, indent)}, …]`;
  if (!part.properties) return part.additionalProperties?.type ? `{name: ${part.additionalProperties.type}, …}` : part.type;
  const lines = Object.entries(part.properties).map(([name, field]) =>
    `${indent}  "${name}": ${shape(field, `${indent}  `)}${field.description ? `  // ${field.description}` : ""}\n`);
  return `{\n${lines.join("")}${indent}}`;
}

for (const [path, methods] of Object.entries(schema.paths)) {
  for (const [method, { description, parameters = [], requestBody, responses }] of Object.entries(methods)) {
    const reference = requestBody?.content["application/json"]?.schema.$ref;
    const fields = Object.entries(reference ? schema.components.schemas[reference.split("/").pop()].properties : {});
    const example = Object.fromEntries(fields.filter(([, field]) => field.examples).map(([name, field]) => [name, field.examples[0]]));
    const body = reference ? ` --json '${JSON.stringify(example)}'` : requestBody ? " --data-binary @posts.csv" : "";
    const answer = responses[200].content?.["application/json"];
    const listed = [...parameters.map((given) => [`${given.name} (in the ${given.in})`, given.schema]), ...fields];
    byId("routes").append(element("section", {},
      element("h2", {}, `${method.toUpperCase()} ${path}`),
      element("p", {}, description),
      element("ul", {}, ...listed.map(([name, field]) =>
        element("li", {}, element("code", {}, name), ` ${field.enum?.join(", ") ?? field.type ?? "optional"}. ${field.description ?? ""}`))),
      element("pre", {}, `curl ${location.origin}${path.replace("{name}", "sentiment")}${body}`),
      element("h3", {}, "Answer"),
      element("pre", {}, answer ? shape(answer.schema) : responses[200].description),
    ));
  }
}
