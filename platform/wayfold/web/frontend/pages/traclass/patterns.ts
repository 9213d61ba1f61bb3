/** A classifier's regions and routes on the map. */
import { PolygonLayer } from "@deck.gl/layers";
import type { Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { routeDrawing } from "../../map/routes";

export type ClassifierReport = Schemas["ClassifierReport"];

/** The properties with which a map draws them. If some features are `stressed`, they are numbered and the others fade. */
export function patternDrawing(report: ClassifierReport, stressed: number[] | null, directed: boolean) {
  const colourOf = (label: string | null) => clusterColour(report.classes.indexOf(label!));
  const shown = report.features.filter((one) => stressed?.includes(one.feature) ?? true);
  const lines = report.routes.map((route) => ({
    ...route,
    feature: report.features.find((one) => one.kind === "route" && one.routes[0] === route.cluster)!.feature,
    colour: colourOf(route.label),
    faint: !shown.some((one) => one.routes.includes(route.cluster)),
  }));
  const regions = report.features.flatMap((one) =>
    one.polygons.map((rings) => ({
      rings,
      feature: one.feature,
      colour: colourOf(one.label),
      faint: !shown.includes(one),
    })),
  );
  const rectangles = () =>
    new PolygonLayer<(typeof regions)[number]>({
      id: "regions",
      data: regions,
      getPolygon: (one) => one.rings,
      getFillColor: (one) => [...one.colour, one.faint ? 0 : stressed ? 50 : 22],
      getLineColor: (one) => [...one.colour, one.faint ? 50 : 255],
      getLineWidth: 2.5,
      lineWidthUnits: "pixels",
    });
  const routes = routeDrawing(lines, directed);
  const corners = regions
    .filter((one) => stressed && !one.faint)
    .map(({ rings, feature, colour }) => ({ places: rings[0], text: String(feature), colour }));
  return {
    overlay: routes.overlay,
    tags: stressed ? [...corners, ...routes.tags] : [],
    layers: [rectangles, ...routes.layers],
  };
}
