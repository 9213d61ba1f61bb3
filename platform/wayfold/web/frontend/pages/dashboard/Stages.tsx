/** Three guided steps from a file to a run: load, model, run. */
import type { ComponentChildren } from "preact";
import { leaveFor, setParameter, useFlag, useParameter } from "../../address";
import { METHODS } from "../../api/methods";
import { type Dataset, path, post, type Run } from "../../api/requests";
import { counted } from "../../format";
import { Action } from "../../parts/Action";
import { Fields, MethodChoice, sweepOf, type Values } from "../../parts/Fields";
import { LoadStep } from "../loading/LoadStep";

interface StageProps {
  number: number;
  title: string;
  summary?: string;
  open: boolean;
  onOpen: () => void;
  children: ComponentChildren;
}

const Stage = ({ number, title, summary, open, onOpen, children }: StageProps) => (
  <section class="panel stage" aria-label={title}>
    <h2>
      <button class="link" aria-expanded={open} onClick={onOpen}>
        <span class="badge">{number}</span> {title} <span class="quiet">{summary}</span>
      </button>
    </h2>
    <div class="stack" hidden={!open}>
      {children}
    </div>
  </section>
);

/** The parameters that differ from their defaults, kept in the address as `p=bins:16,32;attribute:angle`. */
function useValues(): [Values, (values: Values) => void] {
  const [text, set] = useParameter("p");
  const pairs = (text?.split(";") ?? []).map((pair) => pair.split(/:(.*)/));
  return [
    Object.fromEntries(pairs.map(([name, listed = ""]) => [name, listed.split(",")])),
    (values) =>
      set(
        Object.entries(values)
          .flatMap((pair) => (pair[1].length ? pair.join(":") : []))
          .join(";"),
      ),
  ];
}

interface Props {
  dataset?: Dataset;
  /** The control that chooses the dataset. */
  choice: ComponentChildren;
  onLoaded: (name: string) => void;
  onQueued: () => void;
}

export function Stages({ dataset, choice, onLoaded, onQueued }: Props) {
  const [values, setValues] = useValues();
  const [named, setMethod] = useParameter("method");
  const method = named && Object.hasOwn(METHODS, named) ? named : "ib";
  const [modelling, toggle] = useFlag("model");
  const { parameters, trials } = sweepOf(values);
  const changed =
    Object.entries(parameters)
      .map((pair) => pair.join("="))
      .join(" ") || "defaults";
  async function queue() {
    const runs = await post<Run[]>("/runs", { method, dataset: dataset!.name, parameters });
    if (runs.length === 1) return leaveFor(path`/runs/${runs[0].name}`);
    setParameter("tab", null); // A sweep is listed under the map.
    onQueued();
  }

  return (
    <>
      <Stage number={1} title="Load" summary={dataset?.name} open={!modelling} onOpen={toggle}>
        <p>
          A <b>trajectory</b> is the fixes of one trip, in order. Choose a dataset of them, or load a new one
          from a file.
        </p>
        <LoadStep dataset={dataset} onLoaded={onLoaded}>
          {choice}
        </LoadStep>
      </Stage>
      <Stage
        number={2}
        title="Model"
        summary={`${METHODS[method].title}, ${changed}`}
        open={modelling}
        onOpen={toggle}
      >
        <MethodChoice value={method} onChange={(name) => (setMethod(name), setValues({}))} />
        <p hidden={method !== "ib"}>
          Each trajectory becomes a <b>density</b>: how likely it is to be in each bin of a grid. Then the two
          clusters whose merge <b>loses the least information</b> are joined, again and again. Every step is
          kept, so you can change the <b>cut</b> later.
        </p>
        <p>
          Every parameter may be left alone. To try several values in a <b>sweep</b>, tick more than one or
          list them with commas.
        </p>
        <Fields fields={Object.entries(METHODS[method].properties)} values={values} onChange={setValues} />
      </Stage>
      <section class="panel stage strip last" aria-label="Run">
        <h2>
          <span class="badge">3</span> Run
        </h2>
        <Action
          class="primary actions"
          disabled={!dataset}
          title={dataset ? undefined : "Load a dataset first"}
          does={queue}
        >
          Queue {counted(trials, "trial")}
        </Action>
      </section>
    </>
  );
}
