/** The reachability plot, and saving its cut as a run. */
import { setParameter } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { path, post, type Run, type Schemas } from "../../api/requests";
import { Awaiting, Problem } from "../../parts/states";
import { ReachabilityPlot } from "./ReachabilityPlot";
import "./optics.css";

interface Props {
  run: Run;
  cut: number;
  unit: string;
  colouring?: Schemas["PlotColouring"];
}

export function PlotPanel({ run, cut, unit, colouring }: Props) {
  const plot = useApi<Schemas["ReachabilityPlot"]>(path`/runs/${run.name}/reachability`);
  const { act, busy, error } = useAction();
  const { cut: own, eps } = run.parameters as { cut: number; eps: number };
  const setCut = (level: number) => {
    const allowed = Math.min(Math.max(level, 0), eps);
    setParameter("cut", allowed === own ? null : allowed);
    setParameter("hide", null); // The clusters are numbered anew.
  };
  const save = () =>
    act(async () => {
      const saved = await post<Run>(path`/runs/${run.name}/cuts`, { cut });
      location.assign(path`/runs/${saved.name}`);
    });
  return (
    <section class="panel valleys">
      <header>
        <h2 title="How near each trajectory is to those before it">Reachability</h2>
        <label>
          Cut at{" "}
          <input
            type="number"
            min={0}
            max={eps}
            step="any"
            value={cut}
            onChange={({ currentTarget }) => currentTarget.value && setCut(currentTarget.valueAsNumber)}
          />{" "}
          {unit}
        </label>
        <button disabled={cut === own} onClick={() => setCut(own)}>
          Reset
        </button>
        <button class="primary" disabled={cut === own || busy} onClick={save}>
          Save cut
        </button>
      </header>
      <Problem error={error} />
      {plot.value ? (
        <ReachabilityPlot plot={plot.value} colouring={colouring} cut={cut} unit={unit} onCut={setCut} />
      ) : (
        <Awaiting for={[plot]} />
      )}
    </section>
  );
}
