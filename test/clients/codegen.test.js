// Follows docs/typescript.md in an empty project.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { base, createLink, run } from "./server.js";

const page = await readFile("../../docs/typescript.md", "utf8");
const [config, client] = [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code);

// These compile only if the scalars have exactly the documented types, and so not if they are any or unknown.
const typeChecks = `
import type { ClicksQuery, ClicksQueryVariables } from "./gql/graphql";
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type Link = Extract<ClicksQuery["node"], { __typename: "Link" }>;
export const timeOut: Same<Link["createdAt"], string> = true;
export const timeIn: Same<ClicksQueryVariables["from"], string> = true;
export const count: Same<Link["stats"]["clicks"], number> = true;
`;
const compilerOptions = { strict: true, module: "node16", target: "es2023", skipLibCheck: true, types: [] };

const project = await mkdtemp(join(tmpdir(), "linkfold-codegen-"));
after(() => rm(project, { recursive: true }));

/** @param {string} program */
function execute(program) {
  const { status, stdout, stderr } = spawnSync(resolve("node_modules/.bin", program), { cwd: project });
  assert.equal(status, 0, `${program}: ${stdout}${stderr}`);
}

test("the documented settings name every scalar of the schema", async () => {
  /** @type {{__schema: {types: {kind: string, name: string}[]}}} */
  const { __schema } = await run("{ __schema { types { kind name } } }");
  const builtIn = ["Boolean", "Float", "ID", "Int", "String"];
  const own = __schema.types.filter(({ kind, name }) => kind === "SCALAR" && !builtIn.includes(name));
  const named = [...(config.match(/scalars: \{.*?\}/s)?.[0] ?? "").matchAll(/(\w+): "/g)].map(([, name]) => name);
  assert.deepEqual(named.sort(), own.map(({ name }) => name).sort());
});

test("the documented client is generated, compiles and runs", async () => {
  await symlink(resolve("node_modules"), join(project, "node_modules"));
  await mkdir(join(project, "src"));
  for (const [name, content] of Object.entries({
    "package.json": "{}",
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
    "codegen.ts": config,
    "src/clicks.ts": client,
    "src/checks.ts": typeChecks,
  })) {
    await writeFile(join(project, name), content);
  }
  execute("graphql-codegen");
  execute("tsc");

  const { clicksSince } = createRequire(import.meta.url)(join(project, "src/clicks.js"));
  const { id, shortUrl } = await createLink({ url: "https://example.com/typed" });
  const yesterday = new Date(Date.now() - 86_400_000);
  const answer = await clicksSince(base, process.env.LINKFOLD_KEY, id, yesterday);
  assert.equal(answer.shortUrl, shortUrl);
  assert.equal(answer.clicks, 0);
  assert.ok(answer.created > yesterday);
});
