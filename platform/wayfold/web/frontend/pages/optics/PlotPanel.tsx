/** The reachability plot, and saving its cut as a run. */
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { distanceUnit } from "../../format";
import { useShapes } from "../../map/shapes";
import { NumberInput } from "../../parts/controls";
import { Panel } from "../../parts/layout";
import { Awaiting } from "../../parts/states";
import { SaveCut, tryCut } from "../clusters/cuts";
import { ReachabilityPlot } from "./ReachabilityPlot";

interface Props {
  run: Run;
  /** The cut, if it is not the run's own. */
  tried: number | null;
  colouring?: Schemas["PlotColouring"];
}

export function PlotPanel({ run, tried, colouring }: Props) {
  const plot = useApi<Schemas["ReachabilityPlot"]>(path`/runs/${run.name}/reachability`);
  const unit = distanceUnit(run, useShapes(run).value?.geographic);
  const { cut: own, eps } = run.parameters as { cut: number; eps: number };
  const cut = tried ?? own;
  function setCut(level: number) {
    const allowed = Math.min(Math.max(level, 0), eps);
    tryCut("cut", allowed === own ? null : allowed);
  }
  const tools = (
    <>
      <label>
        Cut at
        <NumberInput min={0} max={eps} step="any" value={cut} onChange={setCut} />
        {unit}
      </label>
      <SaveCut run={run} name="cut" value={tried} />
    </>
  );
  return (
    <Panel
      title="Reachability"
      hint="How near each trajectory is to those before it"
      class="valleys under"
      tools={tools}
    >
      {plot.value ? (
        <ReachabilityPlot plot={plot.value} colouring={colouring} cut={cut} unit={unit} onCut={setCut} />
      ) : (
        <Awaiting for={[plot]} />
      )}
    </Panel>
  );
}
