"""Spanish phrases for the simulated translations.

Each line reads: Spanish | the right English | looser English ... | word for word.
"""

# ruff: noqa: E501

Phrase = tuple[str, ...]


def _phrases(lines: str) -> tuple[Phrase, ...]:
    return tuple(tuple(map(str.strip, line.split("|"))) for line in lines.strip().splitlines())


def _story(who: str, what: str, why: str) -> tuple[tuple[Phrase, ...], ...]:
    return _phrases(who), _phrases(what), _phrases(why)


STORIES = (
    _story(
        """
        el alcalde | the mayor | the town's mayor | the governor | mayor | the major
        el ayuntamiento | the city council | the town hall | the council | city hall | the municipality
        la nueva ministra | the new minister | the new secretary | a new minister | the minister | the minister new
        el gobierno actual | the current government | today's government | the government | the state | the actual government
        """,
        """
        cerró el puente viejo | closed the old bridge | shut the old bridge | closed an old bridge | blocked the bridge | closed the bridge old
        bajó el precio del autobús | lowered bus fares | cut the bus fare | made buses cheaper | reduced the bus price | went down the price of the bus
        aplazó la votación | postponed the vote | put off the vote | delayed the voting | cancelled the vote | adjourned the votation
        prometió más viviendas | promised more housing | pledged more homes | promised more houses | offered more flats | promised more livings
        abrió dos bibliotecas | opened two libraries | opened two bookshops | set up two libraries | opened a library | opened two bibliotheques
        """,
        """
        pese a las protestas | despite the protests | in spite of protests | although people protested | after the protests | weigh to the protests
        tras un largo debate | after a long debate | following a long discussion | after much debate | before a long debate | behind a large debate
        sin avisar a los vecinos | without telling residents | without warning the neighbours | with no notice to locals | not telling anyone | without advising to the neighbours
        para ganar votos | to win votes | in order to gain votes | to get more votes | for the election | for to gain votes
        """,
    ),
    _story(
        """
        mi abuela | my grandmother | my grandma | my granny | my aunt | the my grandmother
        nuestro vecino | our neighbour | the man next door | my neighbour | a neighbour | our neighbouring
        su hermana mayor | her older sister | her big sister | his elder sister | her sister | her sister major
        un pariente lejano | a distant relative | a distant cousin | a remote relation | some relative | a far parent
        """,
        """
        perdió el último tren | missed the last train | did not catch the last train | missed a late train | missed the train | lost the ultimate train
        vendió la casa de campo | sold the country house | sold the cottage | sold a farmhouse | rented the country house | sold the house of field
        hizo las maletas | packed the suitcases | packed up | packed the bags | got the luggage ready | made the suitcases
        dio un paseo por el río | took a walk by the river | walked along the river | went for a riverside stroll | walked to the river | gave a walk for the river
        asistió a la boda | attended the wedding | went to the wedding | was at the marriage | helped at the wedding | assisted to the wedding
        """,
        """
        sin decir nada | without saying a word | and said nothing | without a word | in silence | without saying nothing
        a pesar de la lluvia | despite the rain | in spite of the rain | though it was raining | because of the rain | to weigh of the rain
        después de la tormenta | after the storm | once the storm was over | following the storm | during the storm | after of the torment
        por primera vez | for the first time | for once | the first time | as never before | by first time
        """,
    ),
    _story(
        """
        la empresa | the company | the firm | the business | a company | the enterprise
        la fábrica de zapatos | the shoe factory | the footwear plant | the shoemaker | the factory | the fabric of shoes
        una pequeña librería | a small bookshop | a little bookstore | a small shop | the bookshop | a small library
        el dueño del hotel | the hotel owner | the hotel's owner | the hotel manager | the landlord | the owner of hotel
        """,
        """
        contrató a diez personas | hired ten people | took on ten people | employed ten workers | hired two people | contracted to ten persons
        subió los sueldos | raised wages | increased salaries | put up pay | raised the prices | went up the salaries
        pidió un préstamo | asked for a loan | requested a loan | applied for credit | got a loan | asked a lending
        cambió de proveedor | changed suppliers | switched supplier | found a new provider | left its supplier | changed of provider
        devolvió el dinero | returned the money | gave the money back | refunded the cash | paid it back | devolved the money
        """,
        """
        para evitar una huelga | to avoid a strike | to prevent a strike | so as to stop a walkout | to end the strike | for to evit a strike
        antes de las rebajas | before the sales | ahead of the sales | before the discounts | after the sales | before of the rebates
        tras un año de éxito | after a successful year | following a good year | after a year of success | after one year | behind a year of exit
        por consejo del banco | on the bank's advice | as the bank advised | following bank advice | thanks to the bank | by council of the bench
        """,
    ),
    _story(
        """
        la joven bióloga | the young biologist | a young biologist | the young scientist | the biologist | the young biology
        el equipo de rescate | the rescue team | the rescuers | a rescue crew | the team | the equipment of rescue
        un guardabosques | a forest ranger | a park ranger | the forester | a guard | a keep forests
        el guía de montaña | the mountain guide | a mountain guide | the climbing guide | the guide | the guide of mountain
        """,
        """
        encontró huellas de oso | found bear tracks | discovered bear prints | came across a bear's trail | found a bear | encountered prints of bear
        cruzó el lago helado | crossed the frozen lake | went across the icy lake | crossed a cold lake | went round the lake | crossed the ice cream lake
        grabó el canto de un búho | recorded an owl's call | taped an owl hooting | recorded the song of an owl | heard an owl | grabbed the chant of an owl
        dibujó un mapa de la cueva | drew a map of the cave | mapped the cave | sketched a cave map | drew the cave | drawed one map of the cove
        llegó a la cima | reached the summit | got to the top | arrived at the peak | climbed the hill | arrived to the top
        """,
        """
        antes del amanecer | before dawn | before sunrise | ahead of daybreak | at dawn | before of the dawning
        con ayuda de un pastor | with a shepherd's help | helped by a shepherd | with the aid of a herder | with some help | with help of a pastor
        en plena niebla | in thick fog | in the middle of the fog | in heavy mist | in the snow | in full fog
        tras horas de búsqueda | after hours of searching | after a long search | after searching for hours | after an hour | behind hours of search
        """,
    ),
)
TIMES = _phrases(
    """
    ayer | yesterday | just yesterday | today | the day before | in yesterday
    el lunes | on Monday | last Monday | on Tuesday | this Monday | the Monday
    la semana pasada | last week | a week ago | the previous week | this week | the week passed
    hace tres días | three days ago | three days back | for three days | some days ago | it makes three days
    el mes pasado | last month | a month ago | in the past month | last year | the month passed
    a finales de marzo | in late March | at the end of March | in March | in late May | to finals of March
    al día siguiente | the next day | the following day | a day later | tomorrow | to the day following
    aquel invierno | that winter | during that winter | in the winter | this winter | that one winter
    """
)
MONTHS = _phrases(
    """
    enero | January
    febrero | February
    abril | April
    junio | June
    agosto | August
    octubre | October
    noviembre | November
    """
)
