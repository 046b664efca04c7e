helm uninstall web store --namespace shop --wait
helm uninstall tracker --namespace tracker --wait
