/** The API's routes, read from its OpenAPI description. */
import { useApi } from "../api/hooks";
import { Awaiting } from "../parts/states";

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
    const query = parameters.filter((one) => one.in === "query").map(({ name }) => `?${name}`);
    return [...query, ...Object.keys((body && components.schemas[body].properties) || {})].join(", ");
  }

  return (
    <>
      <header class="page-heading">
        <h1>API</h1>
        <span class="quiet">
          Send <code>Authorization: Bearer TOKEN</code>, with your own token or that in the address that{" "}
          <code>wayfold up</code> prints.
        </span>
        <div class="actions">
          <a class="button" href="/api/openapi.json">
            OpenAPI description
          </a>
        </div>
      </header>
      <div class="panel scrolls">
        <table>
          <thead>
            <tr>
              {["Group", "Route", "Role", "Takes", "Does"].map((title) => (
                <th>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Object.entries(paths)
              .flatMap(([route, methods]) =>
                Object.entries(methods).map(([method, operation]) => ({ route, method, operation })),
              )
              .sort((a, b) => a.operation.tags[0].localeCompare(b.operation.tags[0]))
              .map(({ route, method, operation }) => (
                <tr>
                  <td class="quiet">{operation.tags[0]}</td>
                  <td>
                    <code>
                      {method.toUpperCase()} {route}
                    </code>
                  </td>
                  <td class="quiet">{operation["x-role"]}</td>
                  <td class="wraps">{inputs(operation)}</td>
                  <td class="wraps">{operation.summary}</td>
                </tr>
              ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
