import assert from "node:assert/strict";
import { test } from "node:test";
import { composeServices } from "@apollo/composition";
import { buildClientSchema, getIntrospectionQuery, parse, validateSchema } from "graphql";
import { run, url } from "./server.js";

const campaigns = `
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable"])
  type Query { campaigns: [Campaign!]!, campaignPage: PageInfo! }
  type Campaign { name: String!, links: [Link!]! }
  type Link @key(fields: "id") { id: ID!, campaign: Campaign }
  type PageInfo @shareable {
    hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String
  }`;

test("the subgraph composes with one that extends Link", async () => {
  const { _service } = await run("{ _service { sdl } }");
  const composed = composeServices([
    { name: "linkfold", url, typeDefs: parse(_service.sdl) },
    { name: "campaigns", url: "http://campaigns.invalid", typeDefs: parse(campaigns) },
  ]);
  assert.deepEqual(composed.errors?.map(String), undefined);
  const link = composed.supergraphSdl?.match(/^type Link implements Node\n[^]*?^}/m)?.[0] ?? "";
  assert.match(link, /@join__type\(graph: LINKFOLD, key: "id"/);
  assert.match(link, /shortUrl: String! @join__field\(graph: LINKFOLD\)/);
  assert.match(link, /campaign: Campaign @join__field\(graph: CAMPAIGNS\)/);
});

test("graphql-js builds a valid schema from the fullest introspection", async () => {
  const options = {
    specifiedByUrl: true,
    directiveIsRepeatable: true,
    schemaDescription: true,
    inputValueDeprecation: true,
    oneOf: true,
  };
  const schema = buildClientSchema(await run(getIntrospectionQuery(options)));
  assert.deepEqual(validateSchema(schema), []);
  assert.ok(schema.getSubscriptionType()?.getFields().linkClicked);
});
