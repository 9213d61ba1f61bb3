/** One row for each run, to sort, filter, tick for comparison, delete and restore. */
import { leaveFor, toggled, useFlag, useList, useNumber, useParameter } from "../../address";
import { useRuns } from "../../api/hooks";
import { METHOD_NAMES, METHODS } from "../../api/methods";
import { post, type Run, withQuery } from "../../api/requests";
import { counted, settings } from "../../format";
import { Action } from "../../parts/Action";
import { Checkbox, Search, Select } from "../../parts/controls";
import { Heading } from "../../parts/layout";
import { SCORES } from "../../parts/scores";
import { type Column, Table } from "../../parts/Table";
import { columnsFor, sorted } from "./columns";

const PAGE = 200;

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
  const [[dataset, setDataset], [method, setMethod], [filter], [sort, setSort]] = [
    "dataset",
    "method",
    "filter",
    "sort",
  ].map(useParameter);
  const [deleted] = useFlag("deleted");
  const [limit, setLimit] = useNumber("rows");
  const [ticks, setTicks] = useList("runs");
  const loaded = useRuns(withQuery("/runs", { deleted: deleted || null }));
  const all = loaded.fresh ? loaded.value : undefined;
  const order = sort ?? "-run";
  const isListed = (run: Run) =>
    run.dataset === (dataset ?? run.dataset) &&
    run.method === (method ?? run.method) &&
    matches(run, filter ?? "");
  const rows = sorted(all?.filter(isListed) ?? [], order);
  const ticked = rows.filter(({ name }) => ticks.includes(name));
  const comparable = ticked.filter(({ state }) => state === "done").map(({ name }) => name);
  const datasets = [
    ...new Set([...(dataset ? [dataset] : []), ...(all ?? []).map((run) => run.dataset)]),
  ].sort();

  /** The properties of an `Action` on the ticked runs. */
  const onTicked = (route: string) => ({
    disabled: !ticked.length,
    does: () =>
      post(route, { names: ticked.map(({ name }) => name) }).then(() => (setTicks([]), loaded.reload())),
  });
  const ticking: Column<Run> = {
    title: (
      <input
        type="checkbox"
        aria-label="Tick all"
        checked={ticked.length === rows.length}
        onChange={() => setTicks(ticked.length === rows.length ? [] : rows.map(({ name }) => name))}
      />
    ),
    cell: ({ name }) => (
      <input
        type="checkbox"
        aria-label={`Tick ${name}`}
        checked={ticks.includes(name)}
        onChange={() => setTicks(toggled(ticks, name))}
      />
    ),
  };
  const about =
    rows.length && !rows.some((run) => "accuracy" in run.metrics)
      ? "With no labels to score against, rank by silhouette."
      : "Click a heading to sort. Tick runs to compare them.";
  const none = all?.length ? (
    "No run matches."
  ) : deleted ? (
    "No run is deleted."
  ) : (
    <>
      There are no runs yet. They start on the <a href="/">dashboard</a>.
    </>
  );
  return (
    <>
      <Heading
        title={deleted ? "Deleted runs" : "Ranking"}
        about={deleted ? "They are hidden everywhere else until they are restored." : about}
      >
        <Select
          label="Dataset"
          value={dataset}
          options={[["", "All datasets"], ...datasets]}
          onChange={setDataset}
        />
        <Select
          label="Method"
          value={method}
          options={[["", "All methods"], ...METHOD_NAMES.map((name) => [name, METHODS[name].title] as const)]}
          onChange={setMethod}
        />
        <Search name="filter" placeholder="Filter, such as bins=32" />
        <Checkbox name="deleted">Show deleted</Checkbox>
        {deleted ? (
          <>
            <Action
              {...onTicked("/purge")}
              needs="admin"
              confirm={`Remove ${counted(ticked.length, "run")} for good? This cannot be undone.`}
            >
              Purge
            </Action>
            <Action {...onTicked("/restore")} class="primary">
              Restore
            </Action>
          </>
        ) : (
          <>
            <Action {...onTicked("/delete")}>Delete</Action>
            <button
              class="primary"
              disabled={!comparable.length}
              onClick={() => leaveFor(`/compare?runs=${comparable}`)}
            >
              Compare{comparable.length ? ` ${comparable.length}` : ""}
            </button>
          </>
        )}
      </Heading>
      <div class="panel">
        <Table
          from={loaded}
          class="ranking"
          rows={all && rows}
          empty={none}
          limit={[
            limit ?? PAGE,
            <button class="link" onClick={() => setLimit(rows.length)}>
              Show all
            </button>,
          ]}
          keyOf={(run) => run.name}
          order={order}
          onOrder={(name) =>
            setSort(order === name || (name in SCORES && order !== `-${name}`) ? `-${name}` : name)
          }
          columns={[ticking, ...columnsFor(rows)]}
        />
      </div>
    </>
  );
}
