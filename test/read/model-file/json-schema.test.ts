import Ajv from 'ajv';
import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { modelJsonSchema } from '../../../src/read/model-file/shape';
import { modelOf } from './support';

const published = JSON.parse(readFileSync('schema/model.schema.json', 'utf8'));
const isValid = new Ajv({ allowUnionTypes: true }).compile(published);

describe('the published JSON Schema', () => {
  it('is current (`npm run schema` writes it)', () => {
    expect(published).to.deep.equal(modelJsonSchema());
  });

  it("accepts the manual's example, which reads as the manual says", async () => {
    const [, example = ''] =
      /## Model files[^]*?```json\n([^]*?)```/.exec(readFileSync('docs/formats.md', 'utf8')) ?? [];
    expect(isValid(JSON.parse(example)), JSON.stringify(isValid.errors)).to.equal(true);
    expect((await modelOf(example)).cases.map(({ name, unsupported }) => unsupported ?? name)).to.deep.equal([
      'overdue twice',
      'borrow/unknown',
      'borrow/known/at limit',
      'borrow/known/below limit',
    ]);
  });

  it('rejects malformed steps and columns', () => {
    const steps = [{}, { search: 'SELECT * FROM t' }, { search: 'SELECT * FROM t', count: 'many' }];
    const files = [
      ...steps.map((step) => ({ cases: [{ name: 'a', steps: [step] }] })),
      { tables: { t: { columns: { a: { type: 'int', maxLength: 3 } } } } },
    ];
    expect(files.filter((file) => isValid(file))).to.deep.equal([]);
  });
});
