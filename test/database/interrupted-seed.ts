// Seeds the database in argv, and has itself ended by the signal in argv just before the commit.
import 'reflect-metadata';
import { DataSource, EventSubscriber } from 'typeorm';
import { connect } from '../../src/database/connect';
import { commitGroup } from '../../src/database/seed';
import { BO, SHOP } from './shop';
import { suiteOf } from './support';

const [options = '', signal] = process.argv.slice(2);

@EventSubscriber()
class Interrupter {
  async beforeTransactionCommit() {
    process.kill(process.pid, signal);
    await new Promise((resolve) => setTimeout(resolve, 60_000));
  }
}

async function main() {
  const dataSource = new DataSource({ ...JSON.parse(options), entities: SHOP, subscribers: [Interrupter] });
  await connect(dataSource, 'write');
  await commitGroup(await suiteOf(dataSource), BO, { reset: true });
}

void main();
