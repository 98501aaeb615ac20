"""The settings schema of Clocks & Duties."""

from typing import Annotated

from pydantic import Field

from maps.model.terrain import TerrainKind
from rules.config.schema import ExtensionSettings, SettingsSection, define_setting
from rules.model.state import Speed
from rules.systems.clocks.state import Purchase

Points = Annotated[int, Field(ge=0, le=20)]


class ErrantAddonSettings(SettingsSection):
    danger_clock: bool = define_setting("The Danger Clock", "It ticks each day by the Company's speed.")
    scouting: bool = define_setting("The Scouting duty", "Whoever is posted as scout rolls for points each dawn.")


class TravelSettings(SettingsSection):
    hex_km: int = define_setting(
        "Kilometres to a hex", "The scale of a map that is added. The Map tool changes an existing one.", 1, 1000
    )
    marching_hours: int = define_setting("Marching hours in a day", "", 1, 12)
    ticks_per_speed: int = define_setting("Ticks a day for each point of Speed", "A tick is 5 km.", 1, 20)
    fast: int = define_setting("Fast travel", "How many times further it goes.", 1, 10)
    slow: int = define_setting("Slow travel", "How many times longer it takes.", 1, 10)
    path: int = define_setting("Along a path or road", "How many times further they go.", 1, 10)
    laden: int = define_setting(
        "Laden on foot", "How many times longer it takes if anyone's Weight is above their FOR.", 1, 10
    )
    vessel_speed: int = define_setting("A vessel's Speed", "For each hex a Turn of its Pace.", 1, 20)


class DutyRollSettings(SettingsSection):
    dice: int = define_setting("Dice", "How many are added up, for a duty or a FOR check.", 1, 10)
    sides: int = define_setting("Sides", "", 2, 100)
    points_above: int = define_setting("Points are earned above", "", 0, 100)
    per_point: int = define_setting("One point for every", "", 1, 100)
    teamwork: int = define_setting("Teamwork", "Added to the ally's roll.", 0, 20)
    slow_bonus: int = define_setting("Slow travel", "Added to every duty roll.", 0, 20)
    check_needs: int = define_setting("A FOR check needs", "", 0, 100)


class SpendingSettings(SettingsSection):
    costs: dict[Purchase, Points] = define_setting(
        "Costs", "That of course is for each point of terrain, and of reveal for each hex of range."
    )
    marked_discount: int = define_setting("Discount for a Marked quarry", "", 0, 20)
    gift: int = define_setting("Points given to another duty", "", 0, 20)


class DangerClockSettings(SettingsSection):
    segments: int = define_setting("Segments", "", 1, 24)
    ticks: dict[Speed, Points] = define_setting("Ticks a day")
    enemies: int = define_setting("Enemies for each tick", "", 0, 10)
    infiltration: int = define_setting(
        "Infiltration bonus", "Added to the enemies' roll against the day's Scouting.", -20, 50
    )


class ClocksHardshipSettings(SettingsSection):
    hunger_damage: int = define_setting("Damage from hunger", "For one who does not take Exertion.", 0, 1000)
    rest_hp: int = define_setting("HP from a Shallow Rest", "", 0, 1000)
    rest_exertion: int = define_setting(
        "Exertion eased by a Shallow Rest", "The night's eases none on a day that brought some.", 0, 20
    )
    halt_percent: int = define_setting("Halt at Exertion", "As a percentage of anyone's FOR.", 1, 1000)


class ClocksTerrainSettings(SettingsSection):
    course: int = define_setting("Navigation points to stay on course", "", 0, 20)


class ClocksRules(ExtensionSettings):
    section_key = "clocks"
    section_title = "Clocks & Duties"

    on_errant: ErrantAddonSettings = define_setting("Also under Errant")
    travel: TravelSettings = define_setting("Speed and distance")
    rolls: DutyRollSettings = define_setting("Duty rolls")
    spending: SpendingSettings = define_setting("Spending points")
    danger: DangerClockSettings = define_setting("The Danger Clock")
    hardship: ClocksHardshipSettings = define_setting("Hunger and rest")
    terrain: dict[TerrainKind, ClocksTerrainSettings] = define_setting("Terrain")
