import { casesByName, type Case, type Model } from '../model/case';
import { connected } from '../model/union-find';
import type { Group } from '../model/plan';
import { readState } from '../model/state';
import { Conflicts } from '../plan/facts/conflicts';
import { withSession, type SessionOptions } from '../plan/session';
import { mentionedBy, reachedTables } from './mentions';

/** What can be seen without the solver of how a case stands to another group. */
export interface Screening {
  readonly group: Group;
  /** The case holds on the group's state as it is. */
  readonly fits: boolean;
  /** The group's cases that are tied to it by tables, the most alike first. No others can be in its way. */
  readonly related: readonly Case[];
  /** Those that are proved to conflict with it. */
  readonly rivals: readonly Case[];
  /** Those that are neither proved to, nor seen to hold on its state. */
  readonly suspects: readonly Case[];
}

function relatedTo(subject: Case, group: Group, model: Model): Case[] {
  const { schema } = model;
  const members = group.cases.flatMap(({ name }) => casesByName(model).get(name) ?? []);
  const tablesOf = ({ steps }: Case): string[] =>
    [...reachedTables(steps, schema)].flatMap(({ name, kept }) => (kept ? [] : [name]));
  const [[, ...related] = []] = connected([subject, ...members], tablesOf);
  const [fields, tables] = [
    new Set(mentionedBy(subject, schema).map(({ field }) => field)),
    new Set(tablesOf(subject)),
  ];
  const likeness = (each: Case): number =>
    2 * new Set(mentionedBy(each, schema).flatMap(({ field }) => (fields.has(field) ? [field] : []))).size +
    Number(tablesOf(each).some((name) => tables.has(name)));
  return related
    .map((each) => ({ each, likeness: likeness(each) }))
    .sort((a, b) => b.likeness - a.likeness || a.each.steps.length - b.each.steps.length)
    .map(({ each }) => each);
}

/** Compares a case, which runs on `home`, with each of the groups. */
export function screen(
  subject: Case,
  home: Group,
  groups: readonly Group[],
  model: Model,
  options: SessionOptions,
): Promise<Screening[]> {
  const relations = groups.map((group) => ({ group, related: relatedTo(subject, group, model) }));
  const cases = [subject, ...relations.flatMap(({ related }) => related)];
  return withSession({ ...model, cases }, options, ({ goals, planner: { context, facts, checker } }) => {
    const goalOf = new Map(goals.flatMap((goal) => goal.cases.map((each) => [each, goal] as const)));
    const conflicts = new Conflicts().facts(goals, facts);
    const holdsOn = (group: Group): ((each: Case) => boolean) => {
      const state = readState(group.rows, model.schema, context.setting.now);
      return (each) => [goalOf.get(each)].some((goal) => goal && checker.holds(goal, state));
    };
    const isRival = (each: Case): boolean => {
      const [own, other] = [goalOf.get(subject), goalOf.get(each)];
      return own !== undefined && other !== undefined && conflicts.between(own, other);
    };
    const holdsAtHome = holdsOn(home);
    return Promise.resolve(
      relations.map(({ group, related }) => ({
        group,
        fits: holdsOn(group)(subject),
        related,
        rivals: related.filter(isRival),
        suspects: related.filter((each) => !isRival(each) && !holdsAtHome(each)),
      })),
    );
  });
}
