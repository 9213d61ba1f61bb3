/** The read-only SQL console. A link fills in its query but does not run it. */
import { useState } from "preact/hooks";
import { useParameter } from "../address";
import { useAction } from "../api/hooks";
import { post, type Schemas, sendJson } from "../api/requests";
import { counted, text } from "../format";
import { Problem } from "../parts/states";

const LATEST = "(SELECT run FROM runs WHERE state = 'done' AND kind <> 'preview' ORDER BY id DESC LIMIT 1)";
const EXAMPLES = {
  "The best runs": `SELECT run, dataset, parameters ->> 'attribute' AS attribute, value AS silhouette
FROM runs JOIN metrics USING (run)
WHERE name = 'silhouette' AND kind <> 'preview'
ORDER BY value DESC`,
  "Clusters and their labels": `SELECT run, cluster, count(*) AS trajectories, mode() WITHIN GROUP (ORDER BY label) AS usual_label
FROM assignments
WHERE run = ${LATEST}
GROUP BY run, cluster ORDER BY cluster`,
  "The last merges": `SELECT run, step, left_node, right_node, loss, size, retained
FROM merges
WHERE run = ${LATEST}
ORDER BY step DESC LIMIT 30`,
  "The longest trajectories": `SELECT dataset, trajectory, points, round(length) AS length, start_time
FROM trajectories
ORDER BY length DESC LIMIT 20`,
  "Views and their columns": `SELECT table_name AS view, obj_description(table_name::text::regclass) AS holds,
       string_agg(column_name, ', ' ORDER BY ordinal_position) AS columns
FROM information_schema.columns
WHERE table_schema = 'analytics'
GROUP BY table_name ORDER BY table_name`,
};
const LONGEST_CELL = 300;

export function Console() {
  const [typed, setTyped] = useParameter("query");
  const [answer, setAnswer] = useState<Schemas["Rows"] | null>(null);
  const { act, busy, error } = useAction();
  const query = typed ?? "";

  function run(sql: string) {
    setTyped(sql);
    setAnswer(null);
    act(async () => setAnswer(await post("/sql", { query: sql })));
  }

  const download = () =>
    act(async () => {
      const href = URL.createObjectURL(await (await sendJson("/sql/csv", { query })).blob());
      Object.assign(document.createElement("a"), { href, download: "query.csv" }).click();
      URL.revokeObjectURL(href);
    });
  const numeric = answer?.columns.map((_, i) =>
    answer.rows.some((row) => typeof row[i] === "number") ? "number" : "wraps",
  );
  const shortened = (cell: string) => (cell.length > LONGEST_CELL ? `${cell.slice(0, LONGEST_CELL)}…` : cell);
  return (
    <>
      <header class="page-heading">
        <h1>SQL</h1>
        <span class="quiet">Examples:</span>
        {Object.entries(EXAMPLES).map(([title, sql]) => (
          <button class="example" onClick={() => run(sql)}>
            {title}
          </button>
        ))}
      </header>
      <section class="panel">
        <textarea
          aria-label="Query"
          rows={7}
          spellcheck={false}
          placeholder="SELECT * FROM runs"
          value={query}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(query)}
        />
        <fieldset class="row" disabled={busy || !query.trim()}>
          <button class="primary" title="Ctrl+Enter" onClick={() => run(query)}>
            {busy ? "Running…" : "Run"}
          </button>
          <button onClick={download}>Download CSV</button>
          <span class="quiet">
            Read-only, on the analytics views. A query may take 30 s; 1,000 rows are shown, and a million can
            be downloaded.
          </span>
        </fieldset>
        <Problem error={error} />
      </section>
      {answer && (
        <section class="panel scrolls">
          <p class="quiet" role="status">
            {answer.truncated && "The first "}
            {counted(answer.rows.length, "row")}
          </p>
          <table>
            <thead>
              <tr>
                {answer.columns.map((name, i) => (
                  <th class={numeric![i]}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {answer.rows.map((row) => (
                <tr>
                  {row.map((value, i) => (
                    <td class={numeric![i]}>{shortened(text(value))}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      )}
    </>
  );
}
