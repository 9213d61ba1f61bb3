/** The read-only SQL console. A link fills in its query but does not run it. */
import { useState } from "preact/hooks";
import { useParameter } from "../address";
import { useAction } from "../api/hooks";
import { post, type Schemas, sendJson } from "../api/requests";
import { asText, counted } from "../format";
import { save } from "../parts/Downloads";
import { Heading } from "../parts/layout";
import { Problem } from "../parts/states";
import { type Column, Table } from "../parts/Table";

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

function columnsOf({ columns, rows }: Schemas["Rows"]): Column<unknown[]>[] {
  const shortened = (text: string) => (text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text);
  return columns.map((title, i) => {
    const cell = (row: unknown[]) => shortened(asText(row[i]));
    return rows.some((row) => typeof row[i] === "number")
      ? { title, number: cell }
      : { title, cell, class: "wraps" };
  });
}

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
    act(async () => save(await (await sendJson("/sql/csv", { query })).blob(), "query.csv"));
  return (
    <>
      <Heading title="SQL" about="Read-only, on the analytics views." />
      <section class="panel">
        <div class="row">
          <span class="quiet">Examples</span>
          {Object.entries(EXAMPLES).map(([title, sql]) => (
            <button class="example" onClick={() => run(sql)}>
              {title}
            </button>
          ))}
        </div>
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
            A query may take 30 s; 1,000 rows are shown, and a million can be downloaded.
          </span>
        </fieldset>
        <Problem error={error} />
      </section>
      {answer && (
        <section class="panel">
          <p class="quiet" role="status">
            {answer.truncated && "The first "}
            {counted(answer.rows.length, "row")}
          </p>
          <Table rows={answer.rows} columns={columnsOf(answer)} />
        </section>
      )}
    </>
  );
}
