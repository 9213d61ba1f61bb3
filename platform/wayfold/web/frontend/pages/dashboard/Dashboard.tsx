/** The first page: a dataset with its runs, beside the steps that make more of either. */
import { keepOnly, useParameter } from "../../address";
import { useDatasets, useRuns } from "../../api/hooks";
import { withQuery } from "../../api/requests";
import { may } from "../../api/roles";
import { slate } from "../../colours";
import { counted } from "../../format";
import { MapOf } from "../../map/TrajectoryMap";
import { Select } from "../../parts/controls";
import { Layout, Panel, Tabs } from "../../parts/layout";
import { Awaiting, Empty, Message } from "../../parts/states";
import { summariesOf } from "../summaries";
import { Stages } from "./Stages";
import { isSample, Tour } from "./Tour";
import { Trials } from "./Trials";

export function Dashboard() {
  const [chosen, setChosen] = useParameter("dataset");
  const datasets = useDatasets();
  const dataset = datasets.value?.find(({ name }) => name === (chosen ?? name));
  const runs = useRuns(dataset ? withQuery("/runs", { dataset: dataset.name }) : null);
  if (!datasets.value) return <Awaiting for={[datasets]} />;

  function choose(name: string) {
    keepOnly("model", "method", "p", "tab");
    setChosen(name);
    datasets.reload();
  }

  const choice = !!datasets.value.length && (
    <Select
      label="Dataset"
      value={dataset?.name}
      options={datasets.value.map(({ name }) => name)}
      onChange={choose}
    />
  );
  const left = [
    dataset && isSample(dataset.name) && <Tour />,
    may("analyst") ? (
      <Stages dataset={dataset} choice={choice} onLoaded={choose} onQueued={runs.reload} />
    ) : (
      <Panel title="Dataset" tools={choice}>
        <p class="quiet">
          You may look at all the data and open any run. Loading and running need an analyst's token.
        </p>
      </Panel>
    ),
  ];
  const none = chosen
    ? `There is no dataset named ${chosen}.`
    : "Your trajectories appear here. To look round first, run `wayfold demo`.";
  return (
    <Layout left={left} leftWidth="430px">
      {!dataset ? (
        <Empty class="map">{datasets.fresh && <Message text={none} />}</Empty>
      ) : (
        <Tabs
          key={`${dataset.id} ${dataset.version}`}
          views={{
            Map: (
              <>
                <MapOf of={dataset} paint={slate} />
                <Trials dataset={dataset.name} runs={runs} />
              </>
            ),
            ...summariesOf(dataset),
          }}
        >
          <span class="quiet">
            {dataset.name}: {counted(dataset.trajectories, "trajectory")}, {counted(dataset.points, "point")}
          </span>
        </Tabs>
      )}
    </Layout>
  );
}
