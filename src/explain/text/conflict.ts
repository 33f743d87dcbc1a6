import { ignoresCase } from '../../model/collation';
import type { Case, Model } from '../../model/case';
import { demandsOf } from '../../model/demands';
import { nodes } from '../../model/expression';
import { groupBy } from '../../model/memo';
import { counted } from '../../terminal/output';
import type { Conflict } from '../conflict';
import { mentionedBy, type Mention } from '../mentions';
import { casesIn, conditionsIn, isCondition, type Premise } from '../premise';
import { stepsOf } from '../trial';
import { entryAt, oneLine, quoted, section, styled } from './layout';
import { aspectText, demandTexts, fieldName, rulePlace, ruleText } from './premises';

const AND = new Intl.ListFormat('en', { type: 'conjunction' });

function doubt(premises: readonly Premise[], { doubtful }: Conflict): string[] {
  const isDoubtful = premises.some((premise) => doubtful.includes(premise));
  return isDoubtful ? [styled('yellow', '(some or all of this may play no part)')] : [];
}

function conditionLines(each: Case, conflict: Conflict): string[] {
  return [...new Set(each.steps)].flatMap((step) => {
    const conditions = conditionsIn(conflict.items, each, step);
    if (conditions.length === 0) return [];
    const remarks = [...demandTexts(each, step, conditions).map(oneLine), ...doubt(conditions, conflict)];
    return entryAt(step.place ?? each.place, step.text, remarks);
  });
}

/** The rules of a case's inputs, or with no case those of columns. */
function fieldLines(conflict: Conflict, each?: Case): string[] {
  const rules = conflict.items
    .filter((premise) => premise.kind === 'field')
    .filter(({ owner }) => (each ? owner === each : !('steps' in owner)));
  return [...groupBy(rules, ({ field }) => field)].flatMap(([field, own]) =>
    own.slice(0, 1).flatMap((first) => {
      const text = `${fieldName(first)} ${AND.format(own.map(({ aspect }) => aspectText(field, aspect)))}`;
      return entryAt(field.place ?? first.owner.place, text, doubt(own, conflict));
    }),
  );
}

function tableLines(conflict: Conflict): string[] {
  return conflict.items.flatMap((premise) =>
    isCondition(premise) || premise.kind === 'field'
      ? []
      : entryAt(rulePlace(premise), ruleText(premise), doubt([premise], conflict)),
  );
}

function precisionLines(mention: Mention): string[] {
  const { domain, place } = mention.field;
  if (domain.kind === 'number' && domain.scale > 0 && !domain.approximate)
    return entryAt(place, `${fieldName(mention)} has ${counted(domain.scale, 'decimal place')}`);
  const isCaseless = domain.kind === 'string' && ignoresCase(domain.collation);
  return isCaseless ? entryAt(place, `${fieldName(mention)} is compared without letter case`) : [];
}

/** What types and SQL itself settle, and a reader may not think of. These are never left out to test a conflict. */
function reminders({ items }: Conflict, { schema, dialect }: Model): string[] {
  const steps = casesIn(items).flatMap((each) =>
    each.steps.flatMap((step) => stepsOf(conditionsIn(items, each, step)).map((part) => ({ each, part }))),
  );
  const mentions = steps.flatMap(({ each, part }) => mentionedBy(each, schema, part));
  const tests = steps.flatMap(({ part }) => nodes(part.kind === 'guard' ? part.condition : part.query.where));
  const subjects = (kind: 'isNull' | 'compare'): string[] =>
    tests
      .filter((test) => test.kind === kind)
      .flatMap((test) => nodes(test))
      .flatMap((node) => {
        if (node.kind === 'column') return [`${node.alias}.${node.column}`];
        return node.kind === 'input' ? [node.name] : [];
      });
  const compared = new Set(subjects('compare'));
  const comparesNull =
    subjects('isNull').some((name) => compared.has(name)) ||
    tests.some((test) => test.kind === 'constant' && test.value === null);
  const divides = steps.some(
    ({ part }) => demandsOf(part, dialect).length > demandsOf(part, undefined).length,
  );
  return [
    ...new Set(mentions.flatMap(precisionLines)),
    ...(comparesNull ? ['A comparison with NULL is never true, and neither is its NOT.'] : []),
    ...(divides ? ['PostgreSQL fails on a zero divisor, so there may be none, in any row.'] : []),
  ];
}

/** The conditions and rules of a conflict, each with its place. */
export function conflictLines(conflict: Conflict, model: Model): string[] {
  const cases = casesIn(conflict.items);
  return [
    ...cases.flatMap((each) =>
      section(cases.length > 1 ? `Conditions of ${quoted(each)}` : 'Conditions', [
        ...conditionLines(each, conflict),
        ...fieldLines(conflict, each),
      ]),
    ),
    ...section('Rules of the tables', [...tableLines(conflict), ...fieldLines(conflict)]),
    ...section('Bear in mind', reminders(conflict, model)),
  ];
}

/** How far the conflict is known to be minimal. */
export function conflictClaim({ items, doubtful }: Conflict): string {
  if (doubtful.length > 0) return 'These cannot all hold. It was not proved that all of them play a part.';
  return items.length === 1
    ? 'This can never hold.'
    : 'These cannot all hold. Without any one, the rest can.';
}
