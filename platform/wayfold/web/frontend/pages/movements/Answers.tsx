/** The movements or the patterns of an answer, as a table. */
import type { Loaded } from "../../api/hooks";
import type { Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { counted, distance, percent, rounded, whole } from "../../format";
import { save } from "../../parts/Downloads";
import { Panel } from "../../parts/layout";
import { Awaiting } from "../../parts/states";
import { Choice, Table } from "../../parts/Table";

export type Answer = Schemas["Likely"] | Schemas["Patterns"];
type Row = Schemas["Movement"] | Schemas["Pattern"];

export const rowsOf = (answer?: Answer): Row[] =>
  !answer ? [] : "movements" in answer ? answer.movements : answer.patterns;

const MOVEMENTS = {
  "Of these": "Its share among the movements that are listed",
  Share: "The chance of exactly these cells, among the trips from the origin to the destination",
  "Log lik.": "The log likelihood: the natural log of that chance among all trips of the period",
  Support: "How often all of it was travelled, if that is frequent. Otherwise it is pieced together",
};
const PATTERNS = {
  Support: "How often all of it was travelled",
  "Free demand": "Those that enter it other than from a frequent route",
  "Free supply": "Those that leave it other than into a frequent route",
};

const values = (row: Row) =>
  "share" in row
    ? [
        percent(row.share_of_listed, 0),
        row.share < 1e-4 ? "< 0.01%" : `${+(100 * row.share).toPrecision(2)}%`,
        row.log_likelihood.toFixed(2),
        rounded(row.support),
      ]
    : [row.support, row.free_demand, row.free_supply].map(whole);

function asGeoJson(rows: Row[]): Blob {
  const features = rows.map(({ path, ...properties }, i) => ({
    type: "Feature",
    geometry: { type: "LineString", coordinates: path },
    properties: { rank: i + 1, ...properties },
  }));
  return new Blob([JSON.stringify({ type: "FeatureCollection", features })]);
}

interface Props {
  answer: Loaded<Answer>;
  /** Of the run. */
  name: string;
  /** Whether patterns are those of the whole map. */
  everywhere: boolean;
  geographic: boolean;
  chosen: number | null;
  onChoose: (rank: number | null) => void;
}

export function Answers({ answer, name, everywhere, geographic, chosen, onChoose }: Props) {
  const { value } = answer;
  if (!value) return <Awaiting for={[answer]} class="panel" />;
  const [likely, rows] = ["movements" in value, rowsOf(value)];
  const trips = counted(value.trips, "trip");
  const source =
    "movements" in value
      ? `${whole(value.direct_trips)} of ${trips}`
      : `${rows.length} of ${whole(value.matching)}, from ${trips}`;
  const tools = (
    <>
      <span class="quiet" title={likely ? "Those that went from the origin to the destination" : undefined}>
        {rows.length ? source : `from ${trips}`}
      </span>
      <button disabled={!rows.length} onClick={() => save(asGeoJson(rows), `${name}.geojson`)}>
        GeoJSON
      </button>
    </>
  );
  return (
    <Panel
      title={likely ? "Most likely movements" : everywhere ? "Busiest routes" : "Frequent routes"}
      tools={tools}
    >
      <Table
        class="dense"
        rows={rows}
        empty={<p role="status">{value.reason}</p>}
        keyOf={(_, i) => i + 1}
        chosen={chosen}
        onChoose={onChoose}
        columns={[
          {
            title: "Rank",
            cell: (_, i) => (
              <Choice colour={clusterColour(i)} label={`Highlight ${i + 1}`}>
                {i + 1}
              </Choice>
            ),
          },
          ...Object.entries(likely ? MOVEMENTS : PATTERNS).map(([title, meaning], i) => ({
            title,
            meaning,
            number: (row: Row) => values(row)[i],
          })),
          { title: "Length", number: (row) => distance(row.length, geographic) },
        ]}
      />
    </Panel>
  );
}
