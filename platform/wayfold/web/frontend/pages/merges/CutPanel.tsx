/** The dendrogram, and saving its cut as a run. */
import { useNumber } from "../../address";
import type { Run, Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { percent } from "../../format";
import { NumberInput } from "../../parts/controls";
import { Panel } from "../../parts/layout";
import { SaveCut, tryCut } from "../clusters/cuts";
import { Dendrogram } from "./Dendrogram";
import { type History, retainedAt } from "./history";

interface Props {
  run: Run;
  history: History;
  unit: string;
  cut?: Schemas["Cut"];
  colours?: number[];
}

export function CutPanel({ run, history, unit, cut, colours }: Props) {
  const [dragged] = useNumber("clusters");
  const own = run.metrics.clusters;
  const count = Math.min(Math.max(Math.round(dragged ?? own), 1), history.leaves);
  const usual = Math.max(40, 2 * own);
  const width = Math.min(history.leaves, count > usual ? 2 * count : usual, 300);
  const painted = cut?.count === colours?.length ? cut?.clusters : [];
  const setCount = (clusters: number) => tryCut("clusters", clusters === own ? null : clusters);
  const tools = (
    <>
      <NumberInput
        aria-label="Clusters in the cut"
        min={1}
        max={history.leaves}
        value={count}
        onChange={setCount}
      />
      <SaveCut run={run} name="clusters" value={dragged && count} />
    </>
  );
  return (
    <Panel title="Cut" hint="Drag the line to cut the tree elsewhere" tools={tools}>
      <div class="chips quiet" role="group" aria-label="The best cuts">
        {run.suggested_cuts.some((one) => one.stands_out) ? "Best:" : "None stands out. Try"}
        {run.suggested_cuts.map(({ clusters, stands_out }) => (
          <button aria-pressed={clusters === count} onClick={() => setCount(clusters)}>
            {stands_out ? <b>{clusters}</b> : clusters}
          </button>
        ))}
        <span class="actions">keeps {percent(retainedAt(history, count))}</span>
      </div>
      <Dendrogram
        history={history}
        width={width}
        count={count}
        title={unit === "nats" ? "Information retained" : "Retained"}
        colours={new Map(painted?.map(({ node, cluster }) => [node!, clusterColour(colours![cluster])]))}
        onCount={setCount}
      />
    </Panel>
  );
}
