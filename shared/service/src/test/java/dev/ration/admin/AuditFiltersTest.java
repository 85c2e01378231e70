package dev.ration.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditFiltersTest extends AdminFixture {
    @Test
    void theAuditIsNarrowedByKindActorAndTime() {
        given("PUT /quota/policies {'resource':'storage','subjectType':'user','limit':5}");
        ration.time().advance(Time.DAY);
        given("PUT /quota/subjects " + array(150, i -> "{'subject':'user:" + i + "'}"));
        ration.time().advance(Time.DAY);
        given("PUT /quota/policies {'resource':'storage','subject':'user:1','limit':6}");

        assertThat(kinds("kind=policy")).containsExactly("policy", "policy");
        assertThat(kinds("actor=other")).isEmpty();
        assertThat(kinds("actor=tester&to=2027-03-10")).containsExactly("policy");
        assertThat(kinds("from=2027-03-11T12:00:00Z&to=2027-03-12T12:00:00Z"))
                .hasSize(150)
                .containsOnly("subject");
        assertThat(kinds("subject=user:1&from=2027-03-12")).containsExactly("policy");
        assertThat(kinds("subject=user:1&kind=subject")).containsExactly("subject");
        assertThat(ration.get("/audit?kind=policy").json().get("audit")).hasSize(2);
        ration.get("/audit?from=2027-03-12&to=2027-03-10").expect(400);
    }

    private List<String> kinds(String query) {
        List<String> kinds = new ArrayList<>();
        for (String next = ""; !next.equals("&next=null"); ) {
            JsonNode page = ration.get("/audit?" + query + next).expect(200).json();
            page.get("audit").forEach(entry -> kinds.add(entry.get("kind").asText()));
            next = "&next=" + page.get("next").asText();
        }
        return kinds;
    }
}
