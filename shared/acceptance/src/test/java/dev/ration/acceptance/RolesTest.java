package dev.ration.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.testkit.RationServer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolesTest {
    private static final Map<String, String> KEYS = Map.of(
            "viewer",
            RationServer.VIEWER_KEY,
            "support",
            RationServer.SUPPORT_KEY,
            "service",
            RationServer.SERVICE_KEY,
            "admin",
            RationServer.ADMIN_KEY);

    /** An empty request that is let in is refused for what it lacks, so nothing is changed. */
    @ParameterizedTest
    @CsvSource({
        "GET,    /quota/usage,                 viewer support service admin",
        "GET,    /audit,                       viewer support service admin",
        "POST,   /quota/check,                 viewer support service admin",
        "POST,   /quota/reserve,               service admin",
        "POST,   /quota/reservations/x/commit, service admin",
        "POST,   /quota/consume,               service admin",
        "POST,   /quota/transfer,              service admin",
        "POST,   /quota/free,                  service admin",
        "POST,   /quota/events,                service admin",
        "PUT,    /quota/subjects,              service admin",
        "DELETE, /quota/subjects,              service admin",
        "DELETE, /quota/subjects/with-blocks,  admin",
        "POST,   /quota/grants,                support admin",
        "DELETE, /quota/grants/x,              support admin",
        "POST,   /quota/credits,               support service admin",
        "DELETE, /quota/credits/x,             support service admin",
        "PUT,    /quota/policies,              admin",
        "POST,   /quota/corrections,           admin",
        "POST,   /quota/import,                admin",
        "GET,    /rateLimit/a/none,            service admin",
        "GET,    /rateLimit/look?cost=0,       viewer support service admin",
        "POST,   /rateLimit/reserve,           service admin",
        "DELETE, /rateLimit,                   support admin",
        "GET,    /rate-activity,               viewer support service admin",
        "PUT,    /rate-rules,                  admin",
        "GET,    /backup?no=such,              admin",
        "POST,   /jobs/none,                   admin"
    })
    void aRouteAdmitsOnlyItsRoles(String method, String path, String roles) {
        KEYS.forEach((role, key) -> assertThat(
                        Target.shared().caller(key).send(method, path, null).status() != 403)
                .as(role)
                .isEqualTo(roles.contains(role)));
        Target.shared().caller(null).send(method, path, null).expect(401);
    }

    @Test
    void aServiceCannotLiftABlockByDeletingItsSubject() {
        block("barred");
        Target.shared()
                .caller(RationServer.SERVICE_KEY)
                .delete("/quota/subjects?subject=user:barred")
                .expect(200);
        assertThat(rulesOf("barred")).isEqualTo(1);

        Target.shared()
                .admin()
                .delete("/quota/subjects/with-blocks?subject=user:barred")
                .expect(200);
        assertThat(rulesOf("barred")).isZero();
    }

    @Test
    @ServerOnly
    void anAdminKeyLiftsABlockByDeletingItsSubject() {
        block("pardoned");
        Target.shared().admin().delete("/quota/subjects?subject=user:pardoned").expect(200);
        assertThat(rulesOf("pardoned")).isZero();
    }

    @Test
    @ServerOnly
    void aViewerMayLookAtARateLimitInEveryWayAndSpendInNone() {
        block("seen");
        var viewer = Target.shared().caller(RationServer.VIEWER_KEY);
        viewer.get("/rateLimit/seen/x?cost=0").expect(200);
        viewer.get("/rateLimit?user=seen&cost=0").expect(200);
        viewer.post("/rateLimit", "[{\"user\":\"seen\",\"cost\":0}]").expect(200);
        viewer.get("/rateLimit?user=seen").expect(403);
        viewer.post("/rateLimit", "[{\"user\":\"seen\",\"cost\":0},{\"user\":\"seen\"}]")
                .expect(403);
    }

    private static void block(String user) {
        Target.shared().admin().put("/rate-rules", """
                {"api": "*", "user": "%s", "limits": [{"limit": 0, "per": 60}]}""".formatted(user)).expect(200);
    }

    private static int rulesOf(String user) {
        return Target.shared()
                .admin()
                .get("/rate-rules?user=" + user)
                .expect(200)
                .json()
                .get("rules")
                .size();
    }
}
