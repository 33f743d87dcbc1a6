import { bufferOf, isBytes } from '../../../model/bytes';
import type { Expr } from '../../../model/expression';
import { readCondition } from '../../sql';
import { didYouMean } from '../../suggest';
import { mistake, type Operand } from '../../typing';
import { Unknown, type Parameters } from '../written';
import { beside, type Context } from './context';
import type { Joins } from './joins';
import { plainOperand } from './terms';

const PLACEHOLDER = '__condition';

/** Reads pieces of SQL, and conditions that stand between them, as the one text that TypeORM makes of them. */
export function readSql(
  context: Context,
  parts: readonly (string | Expr)[],
  parameters: Parameters,
  joins?: Joins,
): Expr {
  const [first] = parts;
  if (parts.length === 1 && typeof first === 'object') return first;
  const operand = (value: unknown): Operand => {
    const passed = plainOperand(context, value, 'Passing to SQL');
    // No transformer sees a parameter, so the application passes the bytes themselves.
    if (value instanceof Unknown && passed.kind === 'input' && isBytes(passed.type)) {
      context.bindings.set(value, ({ values }) => {
        const solved = values.get(passed.name);
        return typeof solved === 'string' ? bufferOf(solved) : null;
      });
    }
    return passed;
  };
  const text = parts.map((part, at) => (typeof part === 'string' ? part : `:${PLACEHOLDER}${at}`)).join(' ');
  return readCondition(text, {
    dialect: { grammar: context.grammar },
    beside: (one, other) => beside(context, one, other),
    column: (path) => {
      if (joins) return joins.resolve(path);
      throw mistake(`A guard has no column "${path.join('.')}"`, 'Pass the symbol as a named parameter.');
    },
    parameter: (name) => {
      const part = name.startsWith(PLACEHOLDER) ? parts[Number(name.slice(PLACEHOLDER.length))] : undefined;
      if (typeof part === 'object') return part;
      const value = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
      if (value === undefined)
        throw mistake(
          `The parameter :${name} has no value`,
          didYouMean(
            name,
            Object.keys(parameters).filter((key) => key !== name),
          ),
        );
      if (!Array.isArray(value)) return operand(value);
      if (value.length === 0 && !context.grammar.allowsEmptyLists && text.includes(`:...${name}`))
        throw mistake(`The list :...${name} is empty, which the database rejects`);
      return value.map(operand);
    },
  });
}
