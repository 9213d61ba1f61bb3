/** Three guided steps from a file to clusters: load, model, cluster. */
import type { ComponentChildren } from "preact";
import { setParameter, useParameter } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { METHODS } from "../../api/methods";
import { type Dataset, isUnfinished, post, type Run, withQuery } from "../../api/requests";
import { SLATE } from "../../colours";
import { counted } from "../../format";
import { useShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Awaiting, Problem } from "../../parts/states";
import { Fields, MethodChoice, sweepOf, type Values } from "./Fields";
import { LoadStep } from "./LoadStep";
import { isSample, Tour } from "./Tour";
import { Trials } from "./Trials";

const STAGES = ["Load", "Model", "Cluster"];
const plain = () => SLATE;

function Stage({
  title,
  summary,
  children,
}: {
  title: string;
  summary?: string;
  children: ComponentChildren;
}) {
  const [stage, setStage] = useParameter("stage");
  const [open, index] = [(stage ?? "Load") === title, STAGES.indexOf(title)];
  function next({ currentTarget }: { currentTarget: Element }) {
    currentTarget.closest("section")!.nextElementSibling!.querySelector("button")!.focus();
    setStage(STAGES[index + 1]);
  }
  return (
    <section class="panel stage" aria-label={title}>
      <h2>
        <button class="link" aria-expanded={open} onClick={() => setStage(title)}>
          <span class="badge">{index + 1}</span> {title} <span class="quiet">{summary}</span>
        </button>
      </h2>
      <div hidden={!open}>
        {children}
        {STAGES[index + 1] && summary && (
          <button class="primary" onClick={next}>
            Next: {STAGES[index + 1].toLowerCase()}
          </button>
        )}
      </div>
    </section>
  );
}

/** The parameters that differ from their defaults, kept in the address as `p=bins:16,32;attribute:angle`. */
function useValues(): [Values, (name: string, values: string[]) => void] {
  const [text, set] = useParameter("p");
  const pairs = (text?.split(";") ?? []).map((pair) => pair.split(":"));
  const values: Values = Object.fromEntries(pairs.map(([name, listed = ""]) => [name, listed.split(",")]));
  const change = (name: string, to: string[]) => {
    const given = Object.entries({ ...values, [name]: to }).filter(([, listed]) => listed.length);
    set(given.map((pair) => pair.join(":")).join(";"));
  };
  return [values, change];
}

export function Dashboard() {
  const [chosen, setChosen] = useParameter("dataset");
  const [values, change] = useValues();
  const datasets = useApi<Dataset[]>("/datasets");
  const [named, setMethod] = useParameter("method");
  const newest = datasets.value?.toSorted((a, b) => b.id - a.id)[0];
  const dataset = chosen ? datasets.value?.find(({ name }) => name === chosen) : newest;
  const shapes = useShapes(dataset?.name, dataset?.version);
  const runs = useApi<Run[]>(dataset ? withQuery("/runs", { dataset: dataset.name }) : null, {
    pollWhile: (all) => all.some(isUnfinished),
  });
  const { act, busy, error } = useAction();
  if (!datasets.value) return <Awaiting for={[datasets]} />;

  const method = named && Object.hasOwn(METHODS, named) ? named : "ib";
  const fields = Object.entries(METHODS[method].properties);
  const [modelling, cutting] = [undefined, "cluster"].map((stage) =>
    fields.filter(([, field]) => field.stage === stage),
  );
  const { parameters, trials } = sweepOf(values);
  const changed = (some: typeof fields) =>
    some.flatMap(([name]) => (name in parameters ? `${name}=${parameters[name]}` : [])).join(" ") ||
    "defaults";
  const queue = () =>
    act(() => post("/runs", { method, dataset: dataset?.name, parameters }).then(runs.reload));
  function choose(name: string) {
    setChosen(name);
    setParameter("view", null);
    datasets.reload();
  }

  return (
    <div class="dashboard">
      <div class="stages">
        <Stage
          title="Load"
          summary={
            dataset && `${dataset.name}, ${counted(dataset.trajectories, "trajectory", "trajectories")}`
          }
        >
          <p>
            A <b>trajectory</b> is the fixes of one trip, in order. Choose a dataset of them, or load a new
            one from a file.
          </p>
          {!!datasets.value.length && (
            <select
              aria-label="Dataset"
              value={dataset?.name ?? ""}
              onChange={(event) => choose(event.currentTarget.value)}
            >
              {datasets.value.map(({ name }) => (
                <option value={name}>{name}</option>
              ))}
            </select>
          )}
          <LoadStep dataset={dataset} onLoaded={choose} />
        </Stage>
        <Stage title="Model" summary={`${method}, ${changed(modelling)}`}>
          <MethodChoice value={method} onChange={(name) => (setMethod(name), setParameter("p", null))} />
          <p>
            {method === "ib" ? (
              <>
                Each trajectory becomes a <b>density</b>: how likely it is to be in each bin of a grid.
              </>
            ) : (
              METHODS[method].description
            )}{" "}
            To try several values in a <b>sweep</b>, tick more than one or list them with commas.
          </p>
          <Fields fields={modelling} values={values} onChange={change} />
        </Stage>
        <Stage title="Cluster" summary={changed(cutting)}>
          <p hidden={method !== "ib"}>
            The two clusters whose merge <b>loses the least information</b> are joined, again and again. Every
            step is kept, so you can change the <b>cut</b> later. Left alone, it falls where the losses jump
            most.
          </p>
          <Fields fields={cutting} values={values} onChange={change} />
          <button class="primary" disabled={!dataset || busy} onClick={queue}>
            Queue {counted(trials, "trial")}
          </button>
          <Problem error={error ?? (dataset ? null : "Load a dataset first.")} />
        </Stage>
        {dataset && isSample(dataset.name) && datasets.value.some(({ name }) => name.startsWith("demo-")) && (
          <Tour />
        )}
      </div>
      {!dataset ? (
        <p class="panel awaiting">
          <span>
            {chosen ? (
              `There is no dataset named ${chosen}.`
            ) : (
              <>
                Your trajectories appear here. To look round first, run <code>wayfold demo</code>.
              </>
            )}
          </span>
        </p>
      ) : (
        <div class="overview">
          {shapes.value && shapes.fresh ? (
            <TrajectoryMap shapes={shapes.value} paint={plain} />
          ) : (
            <Awaiting for={[shapes]} class="map" />
          )}
          <Trials dataset={dataset.name} runs={runs} />
        </div>
      )}
    </div>
  );
}
