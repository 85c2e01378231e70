package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.admin.Erasure;
import dev.ration.admin.Plans;
import dev.ration.admin.Subjects;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.problem.Problem;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import dev.ration.wire.Json;
import dev.ration.wire.PolicyJson;
import dev.ration.wire.ReportJson;
import dev.ration.wire.SubjectJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes, shows and deletes subjects. */
public record SubjectRoutes(Subjects subjects, Erasure erasure, Plans plans) {
    public Uni<Reply> put(Request request) {
        boolean preview = request.query("preview").flag("preview");
        JsonNode body = request.json();
        if (preview && body.has("subjects")) {
            Fields both = Fields.of(body, "", List.of("subjects", "policies"));
            return preview(
                    both.list("subjects", Json.LONGEST_ARRAY, SubjectJson::readRequest),
                    true,
                    both.list("policies", Json.LONGEST_ARRAY, PolicyJson::read));
        }
        List<ProfileEdit> edits = Fields.oneOrMany(body, SubjectJson::readRequest);
        return preview
                ? preview(edits, body.isArray(), List.of())
                : checkPlans(edits, body.isArray())
                        .chain(() -> subjects.put(request.actor(), edits))
                        .map(profiles -> Reply.oneOrMany(body, profiles, SubjectJson::write));
    }

    public Uni<Reply> get(Request request) {
        Fields query = request.query("subject", "search", "limit", "next");
        if (query.has("search")) {
            return search(query, request);
        }
        if (query.has("limit")) {
            throw Problem.invalid("is only for a search").at("limit");
        }
        Subject subject = query.optional("subject", Subject::parse);
        if (subject != null && query.has("next")) {
            throw Problem.invalid("is for the listing of all subjects, so leave subject out")
                    .at("next");
        }
        return subject != null
                ? subjects.find(subject).map(profile -> Reply.json(200, shown(profile, request)))
                : subjects.list(Paging.next(query))
                        .map(listing -> Reply.listing("subjects", listing, profile -> shown(profile, request)));
    }

    public Uni<Reply> delete(Request request, boolean blocksToo) {
        Subject subject = request.query("subject").required("subject", Subject::parse);
        return erasure.delete(request.actor(), subject, blocksToo)
                .map(done -> Reply.json(200, Map.of("subject", subject.name(), "deleted", true)));
    }

    private Uni<Reply> preview(List<ProfileEdit> edits, boolean array, List<PolicyDraft> first) {
        return checkPlans(edits, array)
                .chain(() -> subjects.preview(edits, first))
                .map(found -> Reply.json(200, ReportJson.write(found, edits.size())));
    }

    private Uni<Void> checkPlans(List<ProfileEdit> edits, boolean array) {
        return plans.checkSubjects(edits, array, edit -> edit.values().plan());
    }

    private Uni<Reply> search(Fields query, Request request) {
        if (query.has("subject")) {
            throw Problem.invalid("finds subjects whose names are not known, so leave subject out")
                    .at("search");
        }
        return subjects.search(
                        query.required("search", text -> Texts.plain(text, 1024)),
                        !request.scope().limited(),
                        Paging.next(query),
                        Paging.limit(query))
                .map(listing -> Reply.listing("subjects", listing, profile -> shown(profile, request)));
    }

    private static Map<String, @Nullable Object> shown(Profile profile, Request request) {
        Map<String, @Nullable Object> fields = SubjectJson.write(profile);
        if (request.scope().limited()) {
            fields.remove("email");
        }
        return fields;
    }
}
