/** The API's routes, read from its OpenAPI description. */
import { useApi } from "../api/hooks";
import { Heading } from "../parts/layout";
import { Awaiting, Message } from "../parts/states";
import { Table } from "../parts/Table";

interface Operation {
  tags: string[];
  summary: string;
  "x-role": string;
  parameters?: { name: string; in: string }[];
  requestBody?: { content: Record<string, { schema?: { $ref?: string } }> };
}

interface Description {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, { properties?: object }> };
}

export function Reference() {
  const loaded = useApi<Description>("/openapi.json");
  if (!loaded.value) return <Awaiting for={[loaded]} />;
  const { paths, components } = loaded.value;

  function inputs({ parameters = [], requestBody }: Operation): string {
    const body = requestBody?.content["application/json"]?.schema?.$ref?.split("/").at(-1);
    const query = parameters.filter((one) => one.in === "query").map(({ name }) => name);
    return [...query, ...Object.keys((body && components.schemas[body].properties) || {})].join(", ");
  }

  const routes = Object.entries(paths)
    .flatMap(([route, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        ...operation,
        route: `${method.toUpperCase()} ${route}`,
      })),
    )
    .sort((a, b) => a.tags[0].localeCompare(b.tags[0]));
  return (
    <>
      <Heading
        title="API"
        about={
          <Message text="Send `Authorization: Bearer TOKEN`, with your own token or that in the address that `wayfold up` prints." />
        }
      >
        <a class="button" href="/api/openapi.json">
          OpenAPI description
        </a>
      </Heading>
      <div class="panel">
        <Table
          rows={routes}
          columns={[
            { title: "Group", class: "quiet", cell: (one) => one.tags[0] },
            { title: "Route", cell: (one) => <code>{one.route}</code> },
            { title: "Role", class: "quiet", cell: (one) => one["x-role"] },
            { title: "Takes", class: "wraps", cell: inputs },
            { title: "Does", class: "wraps", cell: (one) => <Message text={one.summary} /> },
          ]}
        />
      </div>
    </>
  );
}
