import { expect } from 'chai';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { connect } from '../../src/database/connect';
import { describeDatabases } from '../support/databases';

@Entity()
class Note {
  @PrimaryGeneratedColumn() id!: number;
  @Column() text!: string;
}

describeDatabases('connect', { entities: [Note] }, (database) => {
  it('ignores dropSchema', async () => {
    await database.dataSource.getRepository(Note).save({ text: 'mine' });
    const source = database.scratch.dataSource({ entities: [Note], dropSchema: true, synchronize: true });
    await connect(source, 'write');
    expect(await source.getRepository(Note).count()).to.equal(1);
  });
});
