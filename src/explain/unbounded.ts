import { analyze, type Analysis } from '../analyze/analyze';
import { searchesOf, type Case } from '../model/case';
import type { Domain, Field } from '../model/domain';
import { nodes, scaleOf, typeOf, type Expr } from '../model/expression';
import { memo } from '../model/memo';
import { connected } from '../model/union-find';
import { ceilTo, floorTo } from '../model/plain';
import { tableOf, type Schema } from '../model/schema';
import { ANY_LENGTH } from '../read/entities/column-types';
import { columnsOf, mentionedByRule, mentionsOf, reachedTables, type Mention } from './mentions';

const FIRST_TIME = BigInt(Date.parse('0001-01-01'));
const LAST_TIME = BigInt(Date.parse('9999-12-31T23:59:59.999Z'));

/** Fields that are compared with each other, and the comparison if there is one. */
interface Link {
  readonly mentions: readonly Mention[];
  readonly atom?: Expr;
}

function largest(values: readonly bigint[]): bigint {
  return values.reduce((most, value) => (value > most ? value : -value > most ? -value : most), 1n);
}

function unitOf(expr: Expr): bigint {
  return 10n ** BigInt(scaleOf(typeOf(expr)));
}

function constantsIn(expr: Expr): bigint[] {
  return nodes(expr).flatMap((node) =>
    node.kind === 'constant' && node.type.kind === 'number' && typeof node.value === 'bigint'
      ? [node.value / unitOf(node)]
      : [],
  );
}

function boundsOf({ domain }: Field): bigint[] {
  const unit = 10n ** BigInt(scaleOf(domain));
  return domain.kind === 'number' ? [domain.min / unit, domain.max / unit] : [];
}

/** How many times larger than the numbers around it an operand may have to be. */
function leverage({ atom, mentions }: Link): bigint {
  return (atom ? nodes(atom) : []).reduce((factor, node) => {
    if (node.kind !== 'arithmetic') return factor;
    if ('+-%'.includes(node.op)) return 2n * factor;
    const isScaling = node.right.kind === 'constant' || (node.op === '*' && node.left.kind === 'constant');
    const operands = isScaling ? [] : mentions.flatMap(({ field }) => boundsOf(field));
    return factor * largest([...constantsIn(node), ...operands]) * unitOf(node);
  }, 1n);
}

function linksOf(cases: readonly Case[], schema: Schema): Link[] {
  const comparisons = (subject: Case | Expr): Analysis['comparisons'] =>
    analyze(subject).comparisons.filter(({ atom }) => atom.kind === 'compare');
  const written = cases.flatMap((each) =>
    comparisons(each).map(({ atom, fields }) => ({ atom, mentions: mentionsOf(fields, each, schema) })),
  );
  const steps = cases.flatMap((each) => each.steps);
  const ruled = [...reachedTables(steps, schema)].flatMap((table): Link[] => [
    ...table.checks
      .flatMap(({ condition }) => comparisons(condition))
      .map(({ atom }) => ({ atom, mentions: mentionedByRule(table, atom) })),
    ...table.foreignKeys.map((key) => ({
      mentions: [...columnsOf(table, key.columns), ...columnsOf(tableOf(schema, key.table), key.references)],
    })),
  ]);
  return [...written, ...ruled];
}

/**
 * Each field's domain with its bounds out of the way. The solver needs finite ones, and is slower the wider they
 * are, so a number's lie beyond all that the numbers that it meets could call for.
 */
export function unboundedDomains(cases: readonly Case[], schema: Schema): (field: Field) => Domain {
  const counts = searchesOf(cases.flatMap(({ steps }) => steps)).flatMap(({ count }) =>
    constantsIn(count.value),
  );
  const reaches = new Map<Field, bigint>();
  const keysOf = ({ mentions }: Link): string[] =>
    mentions.map(({ owner, field }) => JSON.stringify(['steps' in owner, owner.name, field.name]));
  for (const links of connected(linksOf(cases, schema), keysOf)) {
    const fields = links.flatMap(({ mentions }) => mentions.map(({ field }) => field));
    const constants = links.flatMap(({ atom }) => (atom ? constantsIn(atom) : []));
    const reach = largest([...fields.flatMap(boundsOf), ...constants]) * largest(links.map(leverage));
    for (const field of fields) reaches.set(field, largest([reach, reaches.get(field) ?? 0n]));
  }

  return memo((field: Field): Domain => {
    const { domain } = field;
    if (domain.kind === 'string')
      return { ...domain, minLength: 0, maxLength: Math.max(ANY_LENGTH, domain.maxLength) };
    if ('step' in domain) {
      const [first, last] = [ceilTo(FIRST_TIME, domain.step), floorTo(LAST_TIME, domain.step)];
      return { ...domain, min: first < domain.min ? first : domain.min, max: largest([last, domain.max]) };
    }
    if (domain.kind !== 'number') return domain;
    const reach = largest([reaches.get(field) ?? 0n, ...boundsOf(field), ...counts]);
    const max = (4n * reach + 100n) * 10n ** BigInt(domain.scale);
    return { ...domain, min: -max, max };
  });
}
