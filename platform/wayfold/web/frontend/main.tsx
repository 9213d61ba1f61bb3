import { render } from "preact";
import { dropToken } from "./address";
import { Audit } from "./pages/Audit";
import { Comparison } from "./pages/Comparison";
import { Console } from "./pages/Console";
import { Dashboard } from "./pages/dashboard/Dashboard";
import { Monitors } from "./pages/Monitors";
import { Ranking } from "./pages/Ranking";
import { Reference } from "./pages/Reference";
import { RunPage } from "./pages/run/RunPage";
import { Workers } from "./pages/Workers";
import "./styles/base.css";
import "./styles/figures.css";
import "./styles/pages.css";
import "./styles/results.css";

const PAGES: Record<string, () => preact.JSX.Element> = {
  "": Dashboard,
  runs: Ranking,
  compare: Comparison,
  monitors: Monitors,
  workers: Workers,
  audit: Audit,
  sql: Console,
  reference: Reference,
};

dropToken();
const [, section, name] = location.pathname.split("/");
const Page = PAGES[section];
render(name ? <RunPage name={decodeURIComponent(name)} /> : <Page />, document.querySelector("main")!);
