package dev.ration.operation;

import dev.ration.admin.Imported;
import dev.ration.admin.Imports;
import dev.ration.admin.Plans;
import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.terms.subject.Subject;
import dev.ration.wire.ImportJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;

/** Loads many subjects and their usage. */
public record Import(Imports imports, Plans plans) implements Handler {
    @Override
    public Uni<Reply> handle(Request request) {
        boolean parentsLater = request.query("parentsLater").flag("parentsLater");
        List<Imported> rows = ImportJson.read(request.json());
        return plans.checkSubjects(rows, true, row -> row.edit().values().plan())
                .chain(() -> parentsLater
                        ? imports.loadButParents(request.actor(), rows)
                        : imports.load(request.actor(), rows).replaceWith(Map.<Subject, Integer>of()))
                .map(left -> Reply.json(200, ImportJson.answer(rows.size(), left)));
    }
}
