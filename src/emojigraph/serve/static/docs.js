// The OpenAPI schema as a page, with a command to try for each route.
import { byId, element, json } from "./page.js";

const schema = await json("openapi.json");

for (const [path, methods] of Object.entries(schema.paths)) {
  for (const [method, { description, parameters = [], requestBody }] of Object.entries(methods)) {
    const reference = requestBody?.content["application/json"]?.schema.$ref;
    const fields = Object.entries(reference ? schema.components.schemas[reference.split("/").pop()].properties : {});
    const example = Object.fromEntries(fields.filter(([, field]) => field.examples).map(([name, field]) => [name, field.examples[0]]));
    const body = reference ? ` --json '${JSON.stringify(example)}'` : requestBody ? " --data-binary @posts.csv" : "";
    const listed = [...parameters.map((given) => [`${given.name} (in the ${given.in})`, given.schema]), ...fields];
    byId("routes").append(element("section", {},
      element("h2", {}, `${method.toUpperCase()} ${path}`),
      element("p", {}, description),
      element("ul", {}, ...listed.map(([name, field]) =>
        element("li", {}, element("code", {}, name), ` ${field.enum?.join(", ") ?? field.type ?? "optional"}. ${field.description ?? ""}`))),
      element("pre", {}, `curl ${location.origin}${path.replace("{name}", "sentiment")}${body}`),
    ));
  }
}
