import { ignoresCase } from '../../model/collation';
import {
  call,
  collationOf,
  commonType,
  INTEGER,
  isCall,
  TEXT,
  text,
  typeOf,
  type Expr,
  type Like,
} from '../../model/expression';
import type { Grammar } from '../../dialects/grammar';
import { FUNCTIONS, type FunctionName } from '../../model/functions';
import { characters } from '../../model/text';
import { withCollation } from './comparison';
import { convert, opaque } from './convert';
import { mistake, unsupported } from './errors';
import { describe, expression, familyOf, isNullLiteral, literal, type Operand } from './operand';
import { asNumber } from './arithmetic';

export function asText(operand: Operand, use: string): Expr {
  if (isNullLiteral(operand)) return { kind: 'constant', value: null, type: TEXT };
  if (operand.kind === 'literal' && operand.form === 'number' && /^(0|-?[1-9]\d*)$/.test(operand.text))
    return { kind: 'constant', value: operand.text, type: TEXT };
  const expr = expression(operand);
  const type = typeOf(expr);
  if (type.kind === 'opaque' && type.storedAs) return call('stored_text', [expr, text(type.storedAs)]);
  if (familyOf(expr) !== 'text') throw unsupported(`${use} on ${describe(operand)}`);
  return expr;
}

/** Whether the operand is LOWER or UPPER of something and the pattern is in that case, so that case cannot matter. */
function isInOneCase({ operand, pattern }: Like): boolean {
  if (pattern.kind !== 'constant' || typeof pattern.value !== 'string') return false;
  const { value } = pattern;
  return isCall(operand, 'lower')
    ? value === value.toLowerCase()
    : isCall(operand, 'upper') && value === value.toUpperCase();
}

function letterCaseOfLike(test: Like, grammar: Grammar): Like['letterCase'] {
  if (grammar.likeLetterCase !== 'by collation') return grammar.likeLetterCase;
  if (isCall(test.operand, 'stored_text', 'json_value')) return 'either';
  // Where either would do, the operand's type decides: plans hold a digest of the choice.
  const collation = collationOf(isInOneCase(test) ? { ...test, collation: undefined } : test);
  return collation && ignoresCase(collation) ? 'ignored' : 'exact';
}

function checkEscape(escape: string, pattern: Expr): void {
  if (characters(escape).length > 1) throw mistake(`ESCAPE takes one character, not '${escape}'`);
  if (escape === '%' || escape === '_') throw unsupported(`ESCAPE '${escape}'`);
  if (pattern.kind !== 'constant' || typeof pattern.value !== 'string') return;
  if (characters(pattern.value).reduce((open, character) => !open && character === escape, false))
    throw unsupported(`A pattern that ends in its escape character, '${pattern.value}',`);
}

/** LIKE, or ILIKE with `ignoreCase`. With no `escape` the dialect's own applies; an empty one means none. */
export function like(
  operand: Operand,
  pattern: Operand,
  grammar: Grammar,
  { ignoreCase = false, escape: given }: { ignoreCase?: boolean; escape?: string } = {},
): Expr {
  const [subject, wanted] = [asText(operand, 'LIKE'), asText(pattern, 'LIKE')];
  const known = wanted.kind === 'constant' && typeof wanted.value === 'string' ? wanted.value : undefined;
  const escape = given ?? grammar.likeEscape(known);
  checkEscape(escape, wanted);
  const test = withCollation<Like>(
    {
      kind: 'like',
      operand: subject,
      pattern: wanted,
      ...(escape !== '' && { escape }),
      letterCase: 'ignored',
    },
    grammar,
  );
  return ignoreCase ? test : { ...test, letterCase: letterCaseOfLike(test, grammar) };
}

export function asInteger(operand: Operand, use: string): Expr {
  if (isNullLiteral(operand)) return { kind: 'constant', value: null, type: INTEGER };
  const expr = expression(operand);
  const type = typeOf(expr);
  if (type.kind !== 'number' || type.scale > 0) throw unsupported(`${use} on ${describe(operand)}`);
  return expr;
}

/** A call of a function whose entry lists its parameters. The caller has counted the operands. */
export function typedCall(name: FunctionName, operands: readonly Operand[]): Expr {
  const { sql, parameters = [] } = FUNCTIONS[name];
  const readers = { text: asText, integer: asInteger, number: asNumber };
  return call(
    name,
    operands.map((operand, at) => readers[parameters[at] ?? 'text'](operand, sql)),
  );
}

/** NULL if any operand is. */
export function concat(operands: readonly Operand[]): Expr {
  const texts = operands.map((operand) => asText(operand, 'Concatenation'));
  return call(
    'concat',
    texts.flatMap((part) => (isCall(part, 'concat') ? part.args : [part])),
  );
}

export function coalesce(operands: readonly Operand[], grammar: Grammar): Operand {
  const given = operands.filter((operand) => !isNullLiteral(operand));
  const [first = operands[0]] = given;
  if (!first) throw mistake('COALESCE needs an argument');
  if (given.length <= 1) return first;

  const typed = given.filter((operand) => operand.kind !== 'literal');
  const lead = typed[0] ?? expression(first);
  const whole = call('coalesce', [lead, ...typed]);
  const parts = given.map((operand) => {
    if (operand.kind !== 'literal') return operand;
    if (operand.form === 'number' && typeOf(whole).kind === 'number') return expression(operand);
    const { expr, nudge, fix } = convert(operand, whole, grammar);
    if (nudge !== 0) throw unsupported(`COALESCE of ${describe(lead)} and ${describe(operand)}`, fix);
    return expr;
  });
  if (familyOf(lead) === 'opaque') throw opaque(lead);
  const spelled = grammar.storesTimesAsText && familyOf(lead) === 'time';
  const stranger = parts.find((part) =>
    spelled ? typeOf(part).kind !== typeOf(lead).kind : familyOf(part) !== familyOf(lead),
  );
  if (stranger) throw unsupported(`COALESCE of ${describe(lead)} and ${describe(stranger)}`);
  return call('coalesce', parts);
}

/** Values that stand in one place, as the branches of a CASE do. A NULL takes the type of the others. */
export function alike(operands: readonly Operand[], use: string): Expr[] {
  const [lead = literal(null)] = operands.filter((operand) => !isNullLiteral(operand));
  const type = commonType([typeOf(expression(lead))]);
  return operands.map((operand) => {
    if (isNullLiteral(operand)) return { kind: 'constant', value: null, type };
    const expr = expression(operand);
    if (familyOf(expr) === familyOf(expression(lead))) return expr;
    throw unsupported(`${use} of ${describe(lead)} and ${describe(operand)}`, 'Give them one type.');
  });
}
