import { bytesConstant } from '../../../model/bytes';
import { DAY, HOUR, SECOND } from '../../../model/domain';
import { pathText } from '../../../model/json';
import { isDocument } from '../../typing/json';
import { call, isCall, TEXT, text, typeOf, type Expr, type Operator } from '../../../model/expression';
import { isDate } from '../../entities/conversion';
import { computedFrom } from '../../generated';
import { didYouMean } from '../../suggest';
import { clock, coalesce, concat, exactArithmetic, expression, typedCall } from '../../typing';
import { literal, mistake, shift, type Operand } from '../../typing';
import { asNumber } from '../../typing/arithmetic';
import { unsupported } from '../../typing/errors';
import { familyOf } from '../../typing/operand';
import { describe } from '../describe';
import { isPlainObject, Unknown, type ScenarioTerm } from '../written';
import { jsonPathAs, narrowTo, unencoded, variableRef, withOrigin, type Context } from './context';
import { TYPES } from './narrow';

const UNITS = new Map(
  Object.entries({ weeks: 7n * DAY, days: DAY, hours: HOUR, minutes: 60n * SECOND, seconds: SECOND }),
);

function timed(context: Context, time: Expr): Expr {
  return withOrigin(
    context,
    time,
    context.origins.get(time) ?? TYPES[typeOf(time).kind === 'date' ? 'date' : 'timestamp'],
  );
}

/** A constant from the scenario. */
export function constantOf({ warn }: Context, value: unknown): Operand {
  if (ArrayBuffer.isView(value)) return bytesConstant(Buffer.from(value as Uint8Array).toString('hex'));
  if (isDate(value) && value.getTime() % 1000 !== 0) {
    const cause = 'A date here seems to come from the real clock, so the plan is out of date on every run';
    warn(cause, 'Use the now that the method is given, as in now.minus({ days: 7 }).');
  }
  return literal(value);
}

function moved(context: Context, start: Operand, op: Operator, duration: Record<string, unknown>): Expr {
  if (op !== '+' && op !== '-') throw mistake('A duration can only be added or subtracted');
  const isTime = familyOf(expression(start)) === 'time';
  const inDays = Object.keys(duration).every((unit) => unit === 'days' || unit === 'weeks');
  const time = Object.entries(duration).reduce(
    (sofar, [unit, amount]) => {
      const milliseconds = UNITS.get(unit);
      if (milliseconds === undefined) {
        const fix = didYouMean(unit, UNITS.keys()) ?? 'Use weeks or days: months and years vary in length.';
        throw mistake(`A duration has no "${unit}"`, fix);
      }
      const times = asNumber(
        narrowTo(context, plainOperand(context, amount, 'Computing with'), TYPES.integer),
      );
      return shift(sofar, op, { kind: 'interval', months: 0, milliseconds, times });
    },
    expression(isTime ? start : narrowTo(context, start, TYPES[inDays ? 'date' : 'timestamp'])),
  );
  return timed(context, time);
}

function computed(context: Context, op: Operator, [self, other]: readonly unknown[]): Expr {
  const left = plainOperand(context, self, 'Computing with');
  if (isPlainObject(other)) return moved(context, left, op, other);
  const [a = left, b = left] = [left, plainOperand(context, other, 'Computing with')].map((side) =>
    op === '%' ? narrowTo(context, side, TYPES.integer) : jsonPathAs(side, 'number'),
  );
  return exactArithmetic(a, op, b, context.grammar);
}

/** A generated column is computed from the row's other fields. */
function fieldValue(context: Context, term: Extract<ScenarioTerm, { kind: 'field' }>): Expr {
  const { path, ...whole } = term;
  if (path) {
    const document = expression(unencoded(context, fieldValue(context, whole), 'Looking inside'));
    return call('json_value', [document, text(pathText(path)), text('json'), text('null')]);
  }
  const mapped = context.entities.columnOf(term.column);
  if (!mapped?.column.derived) return context.held(term);
  const value = computedFrom(mapped.column, ({ column: name }) => {
    const column = term.row.entity.findColumnWithDatabaseName(name);
    if (column) return context.held({ ...term, column });
    throw unsupported(
      `Using ${term.column.propertyPath}, which is computed from ${name}, a column of no entity,`,
    );
  });
  return withOrigin(context, value, { field: mapped.column, column: mapped });
}

/** The number of items, for an array or for a path in a document. */
function lengthOf(operand: Operand): Expr | undefined {
  if (!isDocument(operand)) return undefined;
  const [document = operand, path = text('$')] = isCall(operand, 'json_value') ? operand.args : [];
  return call('json_value', [document, path, text('length'), text('')]);
}

/** A constant or a symbol, for a use that needs the value as the application has it. */
export function plainOperand(context: Context, value: unknown, use: string): Operand {
  if (!(value instanceof Unknown)) return constantOf(context, value);
  return unencoded(context, operandOf(context, value.term), use);
}

export function operandOf(context: Context, term: ScenarioTerm): Operand {
  const parts = (): Operand[] =>
    'operands' in term ? term.operands.map((part) => plainOperand(context, part, 'Computing with')) : [];
  const texts = (): Operand[] => parts().map((part) => narrowTo(context, part, TYPES.text));
  const self = (): Operand => texts()[0] ?? literal(null);
  switch (term.kind) {
    case 'input': {
      const variable = context.variables.get(term.name);
      if (!variable) throw mistake(`input.${term.name} belongs to another scenario`);
      return variableRef(context, variable);
    }
    case 'row': {
      const name = describe(new Unknown(term));
      throw mistake(
        `${name} is a whole row, and a value is needed here`,
        `Name a field, such as ${name}.id.`,
      );
    }
    case 'field':
      return fieldValue(context, term);
    case 'selected':
    case 'count':
    case 'total':
      return context.held(term);
    case 'constant':
      return plainOperand(context, term.value, 'Computing with');
    case 'now':
      return timed(context, clock('timestamp'));
    case 'today':
      return timed(context, clock('date'));
    case 'arithmetic':
      return computed(context, term.op, term.operands);
    case 'lower':
    case 'upper':
      return typedCall(term.kind, [self()]);
    case 'length':
      return lengthOf(parts()[0] ?? literal(null)) ?? typedCall(term.kind, [self()]);
    case 'orElse': {
      const [value = literal(null), fallback = literal(null)] = parts();
      return coalesce([jsonPathAs(value, typeOf(expression(fallback)).kind), fallback], context.grammar);
    }
    case 'text':
      return term.operands.length > 0 ? concat(texts()) : { kind: 'constant', value: '', type: TEXT };
  }
}
