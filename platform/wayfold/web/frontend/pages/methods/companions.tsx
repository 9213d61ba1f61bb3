/** A run of companions: its groups, when they were together, and playback on the map. */
import { setParameter, useNumber } from "../../address";
import { useApi } from "../../api/hooks";
import { getPacked, path, type Run, withQuery } from "../../api/requests";
import { lengthUnit } from "../../format";
import { useShapes } from "../../map/shapes";
import { Layout } from "../../parts/layout";
import { Awaiting } from "../../parts/states";
import { GroupList, useGroups } from "../companions/GroupList";
import { Player } from "../companions/Player";
import type { Film } from "../companions/positions";
import "../companions/companions.css";

function choose(group: number | null) {
  setParameter("group", group);
  for (const name of ["view", "t"]) setParameter(name, null);
}

export default function Companions({ run }: { run: Run }) {
  const [group] = useNumber("group");
  const [shapes, listed] = [useShapes(run), useGroups(run)];
  const film = useApi<Film>(withQuery(path`/runs/${run.name}/playback`, { group }), { read: getPacked });
  const unit = lengthUnit(shapes.value?.geographic);
  return (
    <Layout
      left={<GroupList run={run} listed={listed} unit={unit} chosen={group} choose={choose} />}
      leftWidth="470px"
    >
      {shapes.value && film.value && listed.value ? (
        <Player
          shapes={shapes.value}
          film={film.value}
          interval={run.parameters.interval as number}
          groups={listed.value.groups}
          paths={listed.paths}
          choose={choose}
        />
      ) : (
        <Awaiting for={[shapes, film, listed]} class="map" />
      )}
    </Layout>
  );
}
