/** One row for each run, to sort, filter, tick for comparison, delete and restore. */
import type { ComponentChildren } from "preact";
import { toggled, useList, useNumber, useParameter } from "../address";
import { useAction, useApi } from "../api/hooks";
import { isUnfinished, post, type Run, withQuery } from "../api/requests";
import { counted, cutRule, derivation, kindOf, score, SCORES, seconds, settings, text } from "../format";
import { RunLink, ScoreBar } from "../parts/runs";
import { Awaiting, Problem, State } from "../parts/states";

interface Column {
  name: string;
  title: string;
  meaning?: string;
  value: (run: Run) => unknown;
  show?: (run: Run) => ComponentChildren;
  numeric?: boolean;
}

const PAGE = 200;
const IB_ONLY = ["attribute", "bins", "bandwidth", "weighting", "cut"];
const BARS = ["precision", "recall", "silhouette"];
const parameter = (name: string, title: string, numeric = false): Column => ({
  name,
  title,
  numeric,
  value: (run) => run.parameters[name],
});
const COLUMNS: Column[] = [
  {
    name: "run",
    title: "Run",
    value: (run) => run.id,
    show: (run) => (run.deleted ? run.name : <RunLink name={run.name} />),
  },
  {
    name: "state",
    title: "State",
    value: (run) => (run.state === "done" ? null : run.state),
    show: (run) => <State work={run} />,
  },
  { name: "kind", title: "Kind", value: kindOf },
  { name: "dataset", title: "Dataset", value: (run) => run.dataset },
  parameter("attribute", "Attribute"),
  parameter("bins", "Bins", true),
  parameter("bandwidth", "Bandwidth", true),
  parameter("weighting", "Weighting"),
  { name: "cut", title: "Cut", value: (run) => cutRule(run) + (run.parameters.refine ? "" : ", unrefined") },
  {
    name: "parameters",
    title: "Parameters",
    value: derivation,
    show: (run) => (
      <span class="clipped" title={settings(run.parameters)}>
        {derivation(run)}
      </span>
    ),
  },
  { name: "clusters", title: "Clusters", numeric: true, value: (run) => run.metrics.clusters },
  {
    name: "seconds",
    title: "Runtime",
    numeric: true,
    value: (run) => run.seconds,
    show: (run) => seconds(run.seconds),
  },
  ...Object.entries(SCORES).map(([name, [title, meaning]]): Column => ({
    name,
    title,
    meaning,
    numeric: !BARS.includes(name),
    value: (run) => run.metrics[name],
    show: (run) => (BARS.includes(name) ? <ScoreBar value={run.metrics[name]} /> : score(run.metrics[name])),
  })),
];

/** `order` is a column's name, with a minus for descending. Runs that lack the value come last. */
function sorted(runs: Run[], order: string): Run[] {
  const { value } = COLUMNS.find(({ name }) => name === order.replace("-", "")) ?? COLUMNS[0];
  const sign = order.startsWith("-") ? -1 : 1;
  return runs.toSorted((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    return (
      sign *
      (typeof a === "number" ? a - (b as number) : text(a).localeCompare(text(b), "en", { numeric: true }))
    );
  });
}

function matches(run: Run, filter: string): boolean {
  const words = [run.name, run.method, run.kind, run.dataset, run.state, settings(run.parameters)]
    .join(" ")
    .toLowerCase();
  return filter
    .toLowerCase()
    .split(" ")
    .every((word) => (/=./.test(word) ? words.split(" ").includes(word) : words.includes(word)));
}

export function Ranking() {
  const [dataset, setDataset] = useParameter("dataset");
  const [filter, setFilter] = useParameter("filter");
  const [deleted, setDeleted] = useParameter("deleted");
  const [sort, setSort] = useParameter("sort");
  const [limit, setLimit] = useNumber("rows");
  const [ticks, setTicks] = useList("runs");
  const loaded = useApi<Run[]>(withQuery("/runs", { deleted: deleted && true }), {
    pollWhile: (runs) => runs.some(isUnfinished),
  });
  const { act, busy, error } = useAction();
  const all = loaded.fresh ? loaded.value : undefined;
  const order = sort ?? "-run";
  const rows = sorted(
    all?.filter((run) => (!dataset || run.dataset === dataset) && matches(run, filter ?? "")) ?? [],
    order,
  );
  const ticked = rows.filter(({ name }) => ticks.includes(name));
  const comparable = ticked.filter(({ state }) => state === "done").map(({ name }) => name);
  const hidden = rows.every(({ method }) => method === "ib") ? ["parameters"] : IB_ONLY;
  const columns = COLUMNS.filter(
    ({ name, value }) => !hidden.includes(name) && rows.some((run) => value(run) != null),
  );

  const apply = (action: string) =>
    act(async () => {
      await post(action, { names: ticked.map(({ name }) => name) });
      setTicks([]);
      loaded.reload();
    });
  const purge = () =>
    confirm(`Remove ${counted(ticked.length, "run")} for good? This cannot be undone.`) && apply("/purge");
  const sortBy = (name: string) =>
    setSort(order === name || (name in SCORES && order !== `-${name}`) ? `-${name}` : name);

  return (
    <>
      <header class="page-heading">
        <h1>{deleted ? "Deleted runs" : "Ranking"}</h1>
        <select
          aria-label="Dataset"
          value={dataset ?? ""}
          onChange={(event) => setDataset(event.currentTarget.value)}
        >
          <option value="">All datasets</option>
          {[...new Set([...(dataset ? [dataset] : []), ...(all ?? []).map((run) => run.dataset)])]
            .sort()
            .map((name) => (
              <option value={name}>{name}</option>
            ))}
        </select>
        <input
          type="search"
          aria-label="Filter"
          placeholder="Filter, such as bins=32"
          value={filter ?? ""}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <label>
          <input type="checkbox" checked={!!deleted} onChange={() => setDeleted(deleted ? null : 1)} /> Show
          deleted
        </label>
        <fieldset class="actions" disabled={busy || !ticked.length}>
          {deleted ? (
            <>
              <button onClick={purge}>Purge</button>
              <button class="primary" onClick={() => apply("/restore")}>
                Restore
              </button>
            </>
          ) : (
            <>
              <button onClick={() => apply("/delete")}>Delete</button>
              <button
                class="primary"
                disabled={!comparable.length}
                onClick={() => location.assign(`/compare?runs=${comparable}`)}
              >
                Compare{comparable.length ? ` ${comparable.length}` : ""}
              </button>
            </>
          )}
        </fieldset>
      </header>
      <Problem error={error} />
      {!all ? (
        <Awaiting for={[loaded]} />
      ) : !rows.length ? (
        <p class="panel awaiting">
          {all.length ? (
            "No run matches."
          ) : deleted ? (
            "No run is deleted."
          ) : (
            <span>
              There are no runs yet. Start one on the <a href="/">dashboard</a>.
            </span>
          )}
        </p>
      ) : (
        <div class="panel scrolls">
          <table class="ranking">
            <thead>
              <tr>
                <th>
                  <input
                    type="checkbox"
                    aria-label="Tick all"
                    checked={ticked.length === rows.length}
                    onChange={() =>
                      setTicks(ticked.length === rows.length ? [] : rows.map(({ name }) => name))
                    }
                  />
                </th>
                {columns.map(({ name, title, meaning, numeric }) => (
                  <th
                    class={numeric ? "number" : ""}
                    aria-sort={order === name ? "ascending" : order === `-${name}` ? "descending" : undefined}
                  >
                    <button class="link" title={meaning} onClick={() => sortBy(name)}>
                      {title}
                    </button>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, limit ?? PAGE).map((run) => (
                <tr key={run.name}>
                  <td>
                    <input
                      type="checkbox"
                      aria-label={`Tick ${run.name}`}
                      checked={ticks.includes(run.name)}
                      onChange={() => setTicks(toggled(ticks, run.name))}
                    />
                  </td>
                  {columns.map(({ name, value, show, numeric }) => (
                    <td class={numeric ? "number" : ""} data-column={name}>
                      {show ? show(run) : text(value(run))}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
          {rows.length > (limit ?? PAGE) && (
            <button onClick={() => setLimit(rows.length)}>Show all {counted(rows.length, "run")}</button>
          )}
        </div>
      )}
      {!!rows.length && !rows.some((run) => "accuracy" in run.metrics) && (
        <p class="quiet">
          These runs have no labels to score against. Rank them by silhouette, which uses one distance for
          all.
        </p>
      )}
    </>
  );
}
