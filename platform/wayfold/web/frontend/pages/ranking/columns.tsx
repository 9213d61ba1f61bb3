/** The ranking's columns, and ordering runs by one. */
import { METHODS } from "../../api/methods";
import type { Run } from "../../api/requests";
import { asText, counted, duration, score, setting, titled } from "../../format";
import { Bar } from "../../parts/facts";
import { RunLink } from "../../parts/runs";
import { findings, SCORES } from "../../parts/scores";
import { State } from "../../parts/states";
import type { Column } from "../../parts/Table";

/** `value` is what it sorts by. */
type Ranked = Column<Run> & { name: string; value: (run: Run) => unknown };

const MOST_PARAMETERS = 4;

const FIRST: Ranked[] = [
  {
    name: "run",
    title: "Run",
    value: (run) => run.id,
    cell: (run) => (run.deleted ? run.name : <RunLink name={run.name} />),
  },
  {
    name: "state",
    title: "State",
    value: (run) => (run.state === "done" ? null : run.state),
    cell: (run) => <State work={{ ...run, stage: null }} />,
  },
  {
    name: "kind",
    title: "Kind",
    class: "clips",
    value: (run) => run.parent && run.relation,
    cell: (run) => run.relation,
  },
  {
    name: "dataset",
    title: "Dataset",
    class: "clips",
    value: (run) => run.dataset,
    cell: (run) => run.dataset,
  },
];

const SUMMARY: Ranked = {
  name: "parameters",
  title: "Parameters",
  class: "spare",
  value: (run) => run.summary,
  cell: (run) => run.summary,
};

const LAST: Ranked[] = [
  {
    name: "clusters",
    title: "Found",
    value: (run) => findings(run)?.[0],
    number: (run) => {
      const found = findings(run);
      return found ? counted(...found) : "–";
    },
  },
  { name: "seconds", title: "Runtime", value: (run) => run.seconds, number: (run) => duration(run.seconds) },
  ...Object.entries(SCORES).map(([name, [title, meaning]]): Ranked => ({
    name,
    title,
    meaning,

    value: (run) => run.metrics[name],
    number: ({ metrics }) => [score(metrics[name]), name in metrics && <Bar share={metrics[name]} />],
  })),
];

/** For runs of one method, a column for each parameter in which they differ, if those are few. Else one for all. */
function parameterColumns(runs: Run[]): Ranked[] {
  if (new Set(runs.map((run) => run.method)).size !== 1) return [SUMMARY];
  const differing = Object.entries(METHODS[runs[0].method].properties).filter(
    ([name]) => name !== "clusters" && new Set(runs.map((run) => setting(run.parameters[name]))).size > 1,
  );
  if (!differing.length || differing.length > MOST_PARAMETERS) return [SUMMARY];
  return differing.map(([name, { description }]) => ({
    name,
    title: titled(name),
    meaning: description,
    class: "clips",
    value: (run) => run.parameters[name],
    cell: (run) => setting(run.parameters[name]) || "–",
  }));
}

/** Those in which some of these runs have a value. */
export const columnsFor = (runs: Run[]) =>
  [...FIRST, ...parameterColumns(runs), ...LAST].filter(({ value }) =>
    runs.some((run) => value(run) != null),
  );

/** `order` is a column's name, with a minus for descending. Runs that lack the value come last. */
export function sorted(runs: Run[], order: string): Run[] {
  const { value } = columnsFor(runs).find(({ name }) => name === order.replace("-", "")) ?? FIRST[0];
  const sign = order.startsWith("-") ? -1 : 1;
  return runs.toSorted((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    return (
      sign *
      (typeof a === "number" && typeof b === "number"
        ? a - b
        : asText(a).localeCompare(asText(b), "en", { numeric: true }))
    );
  });
}
