package dev.rolewright.controller.hub;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rolewright.core.fleet.ClusterPermission;
import dev.rolewright.core.fleet.Work;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** fabric8's serialization, but for the events of the two busy kinds, which it would copy three times over. */
final class EventReader extends KubernetesSerialization {
    private final ObjectMapper json;

    EventReader(ObjectMapper json) {
        // A search of the class path would load every model class that fabric8 has.
        super(json, false);
        this.json = json;
        registerKubernetesResource(Status.class);
    }

    @Override
    public <T> T unmarshal(String text, Class<T> type) {
        return type == WatchEvent.class ? type.cast(event(text)) : super.unmarshal(text, type);
    }

    private WatchEvent event(String text) {
        try {
            JsonNode event = json.readTree(text);
            JsonNode object = event.path("object");
            String type = event.path("type").asText();
            return switch (object.path("kind").asText()) {
                case Work.KIND -> new WatchEvent(new WorkResource(object), type);
                case ClusterPermission.KIND -> new WatchEvent(new PermissionResource(object), type);
                default -> json.treeToValue(event, WatchEvent.class);
            };
        } catch (JsonProcessingException e) {
            throw KubernetesClientException.launderThrowable(e);
        }
    }
}
