import { expect } from 'chai';
import { truncate } from 'node:fs/promises';
import { LIMITS } from '../../../src/model/limits';
import { readModelFiles } from '../../../src/read/model-file';
import { mistakesIn, withFiles } from './support';

async function linesOf(...contents: unknown[]) {
  return (await mistakesIn(contents)).map(({ line, path, cause, fix }) =>
    [line, path, cause, fix].filter(Boolean).join(' | '),
  );
}

describe('mistakes in model files', () => {
  it('are all reported at once, each with its line, path and fix', async () => {
    expect(
      await linesOf(`{"tables": {"item": {"columns": {
        "id": {"type": "int", "min": 5, "max": 1, "primary": true},
        "day": {"type": "date", "min": "01/02/2024"},
        "up": {"type": "int", "references": "items.id"},
        "on": {"type": "date", "references": "item.day"},
        "code": {"type": "string", "references": "item.id"}},
        "unique": [["id", "cod"]],
        "checks": ["dya > day"]}},
      "cases": [
        {"name": "a", "inputs": {"limit": {"type": "int"}}, "steps": [
          {"guard": ":limt > 1"},
          {"guard": "limit > 1"},
          {"search": "SELECT * FROM item"},
          {}]},
        {"name": "b", "name": "c", "steps": [{"search": "SELECT * FROM item", "count": "=> 1"}]},
        {"name": "d", "step": []},
        {"name": "a", "steps": []}]}`),
    )
      .to.have.length(16)
      .and.include.members([
        '2 | tables.item.columns.id | No int lies between min and max | Both are inclusive, and min is the lower.',
        '3 | tables.item.columns.day.min | "01/02/2024" may have its day or its month first | Write it as in "2024-02-29".',
        '4 | tables.item.columns.up.references | There is no table "items" | Did you mean "item"?',
        '5 | tables.item.columns.on.references | item.day is not a key by itself | Refer to a column that is the primary key or is unique.',
        '6 | tables.item.columns.code.references | item.code and item.id differ in type or scale',
        '7 | tables.item.unique[0][1] | There is no column "cod" in item | Did you mean "code"?',
        '8 | tables.item.checks[0] | There is no column "dya" in item | Did you mean "day"?',
        '11 | cases[0].steps[0].guard | There is no input "limt" | Did you mean "limit"?',
        '12 | cases[0].steps[1].guard | A guard can only test inputs, and "limit" is written as a column | Write the input as :limit.',
        '13 | cases[0].steps[2] | A search needs a "count" | Add one, such as "count": ">= 1".',
        '14 | cases[0].steps[3] | A step needs a "guard" or a "search"',
        '15 | cases[1] | The key "name" appears twice | Rename or remove one.',
        '15 | cases[1].steps[0].count | Expected a comparison and a whole number, such as ">= 1"',
        '16 | cases[2].steps | "steps" is missing',
        '16 | cases[2].step | Unknown key "step" | Did you mean "steps"?',
      ]);
  });

  it('in a table do not make up mistakes in the SQL that names it', async () => {
    expect(
      await linesOf(`{"tables": {"t": {"columns": {
        "a": {"type": "varchar"},
        "b": {"type": "string", "maxlength": 3, "nullable": "yes"},
        "__proto__": {"type": "enum", "values": []}}}},
        "cases": [{"name": "a", "steps": [{"search": "SELECT a FROM t", "count": 1}]}]}`),
    ).to.deep.equal([
      '2 | tables.t.columns.a.type | There is no type "varchar" | Did you mean "string"?',
      '3 | tables.t.columns.b.nullable | Expected true or false, not "yes"',
      '3 | tables.t.columns.b.maxlength | Unknown key "maxlength" | Did you mean "maxLength"?',
      '4 | tables.t.columns.__proto__.values | This cannot be empty',
    ]);
  });

  it('between files name both', async () => {
    const fileWith = (type: string) => ({
      tables: { t: { columns: { a: { type } } } },
      cases: [{ name: 'a', steps: [] }],
    });
    const [table, name] = await mistakesIn([fileWith('int'), fileWith('date')]);
    expect([table?.file, name?.file]).to.deep.equal(['2.json', '2.json']);
    expect(table?.cause).to.match(/"t" is declared differently at .*1\.json:3/);
    expect(name?.cause).to.match(/already a case "a", at .*1\.json:12/);
  });

  it('include a file that is no JSON object', async () => {
    expect(
      await linesOf('{\n"cases": [],\n}', '', '[]', Buffer.from('{"é": 1}', 'latin1'), '['.repeat(100_000)),
    ).to.deep.equal([
      '3 | The file is not valid JSON: property name expected at column 1 | A key in double quotes must follow { or a comma.',
      'The file is empty',
      '1 | Expected an object, not a list',
      'The file is not UTF-8 | Save it as UTF-8.',
      '1 | The JSON is nested more than 100 deep, which is the limit',
    ]);
  });

  it('include a file that is missing or too large', async () => {
    const error = await withFiles(['{}'], async ([path = '']) => {
      await truncate(path, LIMITS.fileBytes + 1);
      return readModelFiles([path, `${path}.missing`]).catch(String);
    });
    expect(error).to.match(/larger than 64 MB[^]*missing: The file cannot be read/);
  });
});
