import { shortPath } from '../project/files';
import { counted } from '../terminal/output';
import type { Exploration } from './explore';
import { branchesAround, branchFeature, SITES, type Branch } from './trace/sites';

/** Why no case takes a branch. Nothing is called dead for good: only the paths that were tried are known to be. */
function reasonFor(
  { site, side, feature }: Branch,
  { obstacles, reached, isUnfinished }: Exploration,
): string {
  const isHere = (id: number | undefined): boolean =>
    id !== undefined && SITES[id]?.file === site.file && SITES[id].line === site.line;
  const here = obstacles.filter((obstacle) => isHere(obstacle.site));
  const general = obstacles.filter((obstacle) => obstacle.site === undefined && !obstacle.isDead).at(-1);
  if (reached.has(feature) && general) return general.failure;
  if (here.length > 0 && here.every(({ isDead }) => isDead))
    return `dead on the ${counted(here.length, 'path')} to it that ${here.length === 1 ? 'was' : 'were'} tried`;
  const other = here.find(({ isDead }) => !isDead) ?? general ?? obstacles.find(({ isDead }) => !isDead);
  if (other) return other.failure;
  if (isUnfinished) return 'out of time';
  const wasMet = site.kind === 'condition' && reached.has(branchFeature(site.id, !side));
  return wasMet
    ? 'it depends on something other than the rows and the arguments, or on a computation that is not followed'
    : 'no run came this far';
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
    const { file, line, text, kind } = branch.site;
    return `  ${shortPath(file)}:${line}: ${text}${kind === 'condition' ? ` is never ${branch.side}` : ' is never entered'}: ${reasonFor(branch, exploration)}`;
  });
  return [
    `${title}: ${branches.length - missed.length} of ${branches.length} ${branches.length === 1 ? 'branch' : 'branches'} reached, ${counted(newCases, 'new case')}`,
    ...lines,
  ];
}
