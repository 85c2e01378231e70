package dev.ration.table;

class MemoryTableTest extends TableContract {
    private final MemoryTable table = new MemoryTable();

    @Override
    protected Table table() {
        return table;
    }
}
