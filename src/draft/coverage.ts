import type { Problem } from '../model/problem';
import { shortPath } from '../project/files';
import { counted } from '../terminal/output';
import type { Exploration } from './explore';
import { branchesAround, branchFeature, isTwoWay, SITES, type Branch } from './trace/sites';

/** Why no case takes a branch. Nothing is called dead for good: only the paths that were tried are known to be. */
function reasonFor(
  { site, side, feature }: Branch,
  { obstacles, reached, isUnfinished, unfollowedSites }: Exploration,
): string {
  const ofRuns = obstacles.findLast((obstacle) => obstacle.site === undefined && !obstacle.isDead)?.failure;
  if (reached.has(feature))
    return ofRuns ?? (isUnfinished ? 'out of time' : 'its state does not lead there every time');
  const here = obstacles.filter(
    ({ site: id = -1 }) => SITES[id]?.file === site.file && SITES[id].line === site.line,
  );
  // A turn at a part of the condition says nothing of the whole, which another form of an argument may also decide.
  const isAboutAll = (id = -1): boolean =>
    SITES[id]?.kind === 'operation' && SITES[id].text === site.text && / [<>=!]=?=? /.test(site.text);
  if (here.length > 0 && here.every((each) => each.isDead && isAboutAll(each.site)))
    return `dead on the ${counted(here.length, 'path')} to it that ${here.length === 1 ? 'was' : 'were'} tried`;
  const unsolved = here.find(({ isDead }) => !isDead)?.failure;
  if (unsolved !== undefined) return unsolved;
  if (site.kind === 'catch') return 'nothing that was tried makes its `try` throw';
  if (isTwoWay(site) && reached.has(branchFeature(site.id, !side))) {
    if (isUnfinished) return 'out of time';
    const query = SITES.findLast(
      ({ id, owner, line }) => unfollowedSites.has(id) && owner === site.owner && line <= site.line,
    );
    return query
      ? `the query on line ${query.line} is unsupported, or comes after a write to its table`
      : 'it does not follow from the rows and the arguments in a way that is understood';
  }
  return (
    obstacles.find(({ isDead }) => !isDead)?.failure ??
    (isUnfinished ? 'out of time' : 'no run came this far')
  );
}

function outcomeOf({ site: { kind }, side }: Branch): string {
  if (kind === 'null test') return side ? 'set' : 'null or undefined';
  return kind === 'condition' ? String(side) : 'entered';
}

/** A line for the method, and one for each of its branches that is not `covered`. */
export function describeCoverage(
  exploration: Exploration,
  covered: ReadonlySet<string>,
  newCases: number,
): string[] {
  const branches = branchesAround(exploration.reached);
  const missed = branches.filter(({ feature }) => !covered.has(feature));
  const { title } = exploration.method;
  if (branches.length === 0)
    return [`${title}: not run, since ${exploration.obstacles[0]?.failure ?? 'time ran out'}`];
  const lines = missed.map((branch) => {
    const { file, line, text } = branch.site;
    return `  ${shortPath(file)}:${line}: ${text} is never ${outcomeOf(branch)}: ${reasonFor(branch, exploration)}`;
  });
  const drops = exploration.obstacles.filter(
    ({ failure, isDrop }) => isDrop && !lines.some((line) => line.endsWith(failure)),
  );
  lines.push(...new Set(drops.map(({ failure }) => `  ${failure}`)));
  return [
    `${title}: ${branches.length - missed.length} of ${branches.length} ${branches.length === 1 ? 'branch' : 'branches'} reached, ${counted(newCases, 'new case')}`,
    ...lines,
  ];
}

/** No plan can fix the hour or the weekday, so the tests hold only at times like the present. */
export function calendarWarnings(explorations: readonly Exploration[]): Problem[] {
  return SITES.filter(({ id }) => explorations.some(({ calendarSites }) => calendarSites.has(id))).map(
    ({ file, line, text }) => ({
      place: { file: shortPath(file), line },
      cause: `${text} depends on the date or the time of day.`,
      fix: "Give the tests that pass here a fixed time, with your runner's fake timers.",
    }),
  );
}
