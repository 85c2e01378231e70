import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import generate, { astToString } from "openapi-typescript";
import ts from "typescript";
import { parse } from "yaml";

interface Operation {
  parameters?: Parameter[];
  requestBody?: { content: Record<string, { example?: unknown; examples?: Record<string, { value: unknown }> }> };
}

interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  example?: unknown;
}

const ROOT = new URL("../../../../../", import.meta.url);
const read = (path: string) => readFileSync(new URL(path, ROOT), "utf8");
const source = read("functions/server/src/main/resources/META-INF/openapi.yaml");
const api: { paths: Record<string, Record<string, Operation>>; components: { parameters: Record<string, Parameter> } } =
  parse(source);
const pages = ["README.md", ...readdirSync(new URL("docs", ROOT)).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith(".md"))
  .map(read)
  .join("\n");

function call(method: string, path: string, params: object, body?: unknown): string {
  return `client.${method.toUpperCase()}("${path}", ${JSON.stringify({ params, body })});`;
}

function* examplesOfTheDocument(): Generator<string> {
  for (const [path, item] of Object.entries(api.paths)) {
    for (const [method, { parameters = [], requestBody }] of Object.entries(item)) {
      const params: Record<string, object> = {};
      for (const given of parameters) {
        const { name, in: place, example } = api.components.parameters[given.$ref?.split("/").pop() ?? ""] ?? given;
        if (example !== undefined || place === "path") params[place] = { ...params[place], [name]: example ?? name };
      }
      if (!requestBody) yield call(method, path, params);
      for (const { example, examples } of Object.values(requestBody?.content ?? {})) {
        const bodies = examples ? Object.values(examples).map(({ value }) => value) : [example];
        yield* bodies.filter(Boolean).map((body) => call(method, path, params, body));
      }
    }
  }
}

function* curlCommandsOfThePages(): Generator<string> {
  for (const [command, address = ""] of pages
    .replaceAll("\\\n", "")
    .matchAll(/curl .*localhost:8080(\/[^\s'"`]+).*/g)) {
    const url = new URL(address, "http://localhost");
    const body = /-d '([^']*)'/.exec(command)?.[1];
    const method = /-X (\w+)/.exec(command)?.[1] ?? (body ? "POST" : "GET");
    const match = (template: string) => RegExp(`^${template.replace(/{(\w+)}/g, "(?<$1>[^/]+)")}$`).exec(url.pathname);
    const template = url.pathname in api.paths ? url.pathname : (Object.keys(api.paths).find(match) ?? address);
    const query = [...url.searchParams].map(([name, text]) => [name, parse(text)]);
    const params = { path: match(template)?.groups, query: query.length > 0 ? Object.fromEntries(query) : undefined };
    yield call(method, template, params, body && JSON.parse(body));
  }
}

function* limitsFilesOfThePages(): Generator<string> {
  for (const [, text = ""] of pages.matchAll(/```yaml\n(.*?)```/gs)) {
    const file = parse(text, { merge: true });
    const routes = { policies: "/quota/policies", rateRules: "/rate-rules", subjects: "/quota/subjects" };
    for (const [name, path] of Object.entries(routes)) if (file[name]) yield call("PUT", path, {}, file[name]);
    if (file.domain) yield call("PUT", "/rate-domains", {}, file);
  }
}

test("a client that is generated from the OpenAPI document compiles on every example in the docs", async () => {
  const kinds = [[...examplesOfTheDocument()], [...curlCommandsOfThePages()], [...limitsFilesOfThePages()]];
  assert.ok(kinds.every((calls) => calls.length > 1));
  const file = fileURLToPath(new URL("generated.ts", import.meta.url));
  const head = ['import createClient from "openapi-fetch";', "const client = createClient<paths>();"];
  writeFileSync(file, [...head, ...kinds.flat(), astToString(await generate(source))].join("\n"));
  const options = { strict: true, skipLibCheck: true, types: [], module: ts.ModuleKind.NodeNext };
  const program = ts.createProgram([file], options);
  const errors = ts
    .getPreEmitDiagnostics(program, program.getSourceFile(file))
    .map(({ file, start = 0, messageText }) => {
      const line = file?.text.split("\n")[file.getLineAndCharacterOfPosition(start).line];
      return `${line}\n${ts.flattenDiagnosticMessageText(messageText, "\n").split("\n").pop()}`;
    });
  assert.equal(errors.length, 0, errors.join("\n\n"));
});
